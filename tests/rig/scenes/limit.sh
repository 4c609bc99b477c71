# A usage limit is waited out, and the interrupted work continues.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent "claude --permission-mode default"
codeman run --tmux agent "${quick[@]}" --set max_cycles=1 --set send_init=false --set 'continue_prompt=Go on' \
  --set 'kickstart_prompt=Read HANDOFF.md' --prompt 'Work %%limit:15' >~/out/run.txt
