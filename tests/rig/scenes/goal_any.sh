# Any agent, in codeman's own PTY: its first turn fails the check, and its second meets the goal.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

codeman goal draft 'Write the notes' --check 'sh ~/check' -o ~/goal.toml
echo 'test -e notes.txt || ! echo "no notes %%run:work"' >~/check
echo 'touch notes.txt' >~/work
verifier_says pass 'The notes are there.'
codeman run --goal ~/goal.toml -- "${AGENT:?}" >~/out/run.txt
