# A plan is accepted by its label, and the work goes on in the same conversation.
source ~/rig/scenes/common.sh

start_agent "claude --permission-mode plan"
codeman run --tmux agent "${quick[@]}" --set max_cycles=1 --set send_clear=false --set send_init=false \
  --set kickstart_prompt= --prompt 'Plan it %%plan' >~/out/run.txt
