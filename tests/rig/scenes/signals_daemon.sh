# A run is stopped while Codex is in a turn, and nothing of Codex may be left.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

codeman run --prompt 'Work %%stall:200' -- codex >~/out/run.txt 2>&1 &
run=$!
eventually 120 logged 'Work %%stall'
kill "$run"
wait "$run" || true
is_gone() { ! pgrep -af --runstates D,R,S,T 'bin/codex' >~/out/left; }
eventually 15 is_gone
