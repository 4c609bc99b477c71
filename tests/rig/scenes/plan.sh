# A plan is accepted by its label, and the work goes on in the same conversation.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

declare -A planning=([claude]='--permission-mode plan' [gemini]='--approval-mode plan' [qwen]='--approval-mode plan'
  [opencode]='--agent plan' [copilot]='--plan --allow-tool write' [kimi]=--plan)
start_agent "$AGENT ${planning[$AGENT]:-}"
# Just after its start, Codex can take this command and stay in its default mode.
is_planning() { codeman send --tmux agent /plan >/dev/null && sleep 2 && shows 'Plan mode (shift'; }
if [ "$AGENT" = codex ]; then eventually 60 is_planning; fi
codeman run --tmux agent "${quick[@]}" --set max_cycles=1 --set send_clear=false --set send_init=false \
  --set kickstart_prompt= --prompt 'Plan it %%plan' >~/out/run.txt
