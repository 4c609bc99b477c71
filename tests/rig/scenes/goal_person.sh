# A person pauses a goal that would pass, edits it and resumes. The supervisor is then killed while it verifies.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

codeman goal draft 'The first goal %%run:work' --check true -o goal.toml
echo 'until [ -e ~/go ]; do sleep 0.2; done' >~/work
echo '[ -e ~/inspected ] || { touch ~/inspected; sleep 60; }' >~/inspect
claims_when 'round > 0'
verifier_says pass 'All there.' no_change
agent_in tmux
codeman run --goal goal.toml "${place[@]}" >~/out/killed 2>&1 &
supervisor=$!

eventually 60 logged 'The first goal'
codeman goal pause
goal_is 'active, pause pending'
touch ~/go
eventually 60 goal_is paused
keep paused codeman status
EDITOR='sed -i s/first/second/' codeman goal edit
goal_is refining
codeman goal resume

eventually 60 test -e ~/inspected
goal_is verifying
kill -9 "$supervisor"
wait "$supervisor" || true
keep run codeman run --goal goal.toml "${place[@]}"
