# Two runs whose checks pass: in one the verifier writes, and in the other a person cancels while it looks.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

codeman goal draft 'Write the notes' --check true -o goal.toml
echo 'echo repaired >notes.txt' >~/inspect
claims_when True
verifier_says pass 'The notes are there.' no_change
agent_in tmux
keep written codeman run --goal goal.toml "${place[@]}"

echo 'touch ~/inspected; sleep 60' >~/inspect
keep cancelled codeman run --goal goal.toml "${place[@]}" &
eventually 60 test -e ~/inspected
codeman goal cancel
wait $!
