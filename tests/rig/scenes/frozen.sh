# The agent freezes just before a prompt is typed, and wakes only after the run has tried again.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

codeman run "${quick[@]}" --set completion_confirm=5s --prompt 'Only once' -- claude >~/out/run.txt 2>&1 &
eventually 30 codeman ctl pause 2>/dev/null
eventually 90 status_has '"state": ?"idle"'
agent=$(pgrep -x claude)
kill -STOP "$agent"
codeman ctl resume
journal_has() { grep -rqs -- "$1" ~/.local/state/codeman/runs; }
eventually 90 journal_has 'pasted before'
kill -CONT "$agent"
eventually 90 logged '"final"'
codeman ctl stop
wait $!
