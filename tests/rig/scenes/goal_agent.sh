# A goal with no checks: from its own shell tool, the agent submits, is sent back, and pauses.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

codeman goal draft 'Write a poem %%run:submit' -o goal.toml
cat >~/submit <<'END'
codeman exec --lock . -- echo re-entered >~/out/lock 2>&1
codeman goal cancel 2>~/out/cancel
codeman goal submit 'Roses are <red>'
END
echo 'codeman goal pause "I know no rhyme"' >~/give-up
echo 'codeman goal cancel 2>~/out/verifier-cancel' >~/inspect
verifier_says fail 'It does not rhyme %%run:give-up'
agent_in "$1"
keep run codeman run --goal goal.toml "${place[@]}"
