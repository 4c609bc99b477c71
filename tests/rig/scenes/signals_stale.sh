# Claude Code is idle, but its session file says that it is working.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent claude
keep agreed codeman doctor
sed -i 's/"status":"idle"/"status":"busy"/' ~/.claude/sessions/*.json
keep disagreed codeman doctor
date +%s >~/out/began
director <<'END'
order(say="`<promise>COMPLETE</promise>`")
END
keep run codeman run --tmux agent --prompt 'The task' --set signal_timeout=8s
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
