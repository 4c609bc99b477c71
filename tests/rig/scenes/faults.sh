# In codeman's own PTY: an API error, a full context, a hung turn and a killed agent, one after the other.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

codeman run "${quick[@]}" --set error_backoff=2s --set send_init=false --set hung_interrupt=6s --set max_restarts=1 \
  --prompt 'Work %%error' --set 'continue_prompt=Go on %%toolong' --set 'kickstart_prompt=Kick %%stall:600' \
  -- claude --permission-mode default >~/out/run.txt 2>~/out/run.err &
run=$!
turns() { [ "$(grep -c "\"request\".*\"prompt\": \"$1" ~/out/model.jsonl)" -ge "$2" ]; }
eventually 120 logged '"prompt": "Kick'
codeman ctl set 'continue_prompt=Kick again' 'kickstart_prompt=Restarted %%stream:20'
eventually 60 turns Kick 2
codeman ctl set hung_interrupt=0
pkill -9 -P $run -x claude
eventually 60 turns Restarted 1
pkill -9 -P $run -x claude
wait $run || echo $? >~/out/code
