# Any agent: two cycles through tmux, then its print mode as a checker and as a verifier.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent "$AGENT"
codeman run --tmux agent "${quick[@]}" --set max_cycles=2 --prompt 'First task %%stream:4' >~/out/run.txt
codeman doctor >~/out/doctor.txt

echo 'IDLE It waits.' >~/toolless-reply
keep classified codeman classify --tmux agent --set ai_idle_check=always
codeman goal draft 'All is well' --check true -o ~/goal.toml
verifier_says pass 'It is.'
keep verified codeman verify ~/goal.toml --agent "$AGENT"
