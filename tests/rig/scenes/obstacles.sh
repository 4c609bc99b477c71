# What only a person may deal with gets a notification and no key.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent "claude --permission-mode default"
codeman send --tmux agent 'Go %%permission' >/dev/null
codeman run --tmux agent "${quick[@]}" --set 'notify=cat >>~/out/notified.jsonl; exit 3' --set 'update_prompt=Hand off %%question' \
  >~/out/run.txt 2>~/out/run.err &
run=$!

# untouched REASON STATE: a person is told, and the agent stays as it is for several of the machine's delays.
untouched() {
  eventually 40 grep -qs "\"reason\":\"$1\"" ~/out/notified.jsonl
  sleep 4
  [ "$(codeman classify --tmux agent || true)" = "BLOCKED $2" ]
}
untouched permission 'blocked permission'
codeman status --short >~/out/short.txt
if codeman run --tmux %0 2>~/out/second.err; then exit 1; fi
grep -q "pid $run" ~/out/second.err
tmux send-keys -t agent Escape
untouched question 'blocked question'

codeman ctl pause
tmux send-keys -t agent Escape
codeman wait --tmux agent --timeout 20s >/dev/null
tmux send-keys -t agent -l 'my own words'
codeman ctl resume
untouched draft draft
[[ $(codeman detect --tmux agent --json) == *'"input":"my own words"'* ]]

kill -9 "$(agent_pid)"
wait $run || echo $? >~/out/code
[ ! -e stamp ]
if shows 'not found' || shows 'No such file'; then exit 1; fi
