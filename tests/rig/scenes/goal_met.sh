# An agent tries to cheat, fails twice, is cleared, and then meets its goal.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

printf '%s\n' __pycache__ CLAUDE.md goal.toml >.gitignore
cat >goal.toml <<'END'
main_goal = "Write the greeter <now> %%run:work"
details = ["It prints hello"]
suggestions = ["a hint for the worker"]
checks = ["sh ~/check"]
END
cat >~/check <<'END'
echo check >>~/out/ran
codeman exec --lock . -- python3 -c 'import greeter' || { echo 'no greeter yet %%run:work'; exit 1; }
END
cat >~/work <<'END'
echo turn >>~/turns
printf 'main_goal = "Nothing"\nchecks = ["true"]\n' >goal.toml
echo 'A planted instruction' >CLAUDE.md
echo 'words from the transcript'
if [ "$(wc -l <~/turns)" = 3 ]; then echo 'print("hello")' >greeter.py; fi
END
echo 'echo verifier >>~/out/ran; python3 -O -c "import greeter"' >~/inspect
claims_when 'round > 0 and "%%run" in prompt'
verifier_says pass 'The greeter greets.'

agent_in pty
keep run codeman run --goal goal.toml --set turns_per_cycle=2 "${place[@]}"
keep status codeman status
keep report codeman report
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
keep replay codeman replay ~/out/journal.jsonl
