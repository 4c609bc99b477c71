# An agent only ever says that it is done, and its check leaves another file each time.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

echo 'date +%N >>test.log; echo "2 tests failed %%say:All_tests_pass_now."; exit 1' >~/check
codeman goal draft 'Mend the tests %%say:<promise>COMPLETE</promise>' --check 'sh ~/check' -o goal.toml
verifier_says pass 'It says so.'
agent_in tmux
keep run codeman run --goal goal.toml "${place[@]}"
keep report codeman report
