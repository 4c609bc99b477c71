# Two cycles of `run`: cycles.sh tmux|pty plain|clock [FLAG...]
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

agent=(claude --permission-mode default)
if [ "$2" = clock ]; then
  echo '{"statusLine": {"type": "command", "command": "date +\"%T.%N | 41% context\"", "refreshInterval": 1}}' >~/clock.json
  agent+=(--settings ~/clock.json)
fi
run=(codeman run --json --set max_cycles=2 --record ~/out/night.cast "${@:3}")
if [ "$1" = tmux ]; then
  start_agent "${agent[*]}"
  tmux pipe-pane -t agent 'cat >~/piped'
  "${run[@]}" --tmux agent >~/out/run.jsonl
  codeman wait --tmux agent --timeout 10s >/dev/null
  [ "$(tmux display -pt agent '#{pane_pipe} #{pane_width}x#{pane_height}')" = '1 100x30' ]
else
  "${run[@]}" -- "${agent[@]}" >~/out/run.jsonl
  if pgrep -x claude --runstates D,R,S,T; then exit 1; fi
  if grep codeman ~/.claude/settings.json; then exit 1; fi
fi
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
codeman replay --json ~/out/journal.jsonl >~/out/replay.jsonl
codeman detect ~/out/night.cast --json >~/out/recorded.json
codeman report --json >~/out/report.json
