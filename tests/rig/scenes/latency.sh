# Cycles with default settings, in each of which the agent changes a file: latency.sh pty|tmux CYCLES
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo 'Notes' | tee CLAUDE.md AGENTS.md >/dev/null
echo 'date +%N >>work.txt' >~/work
director <<'EOF'
if not re.search(r"write (a|the|your) hand-off", prompt, re.I):
    order("%%run:work") if round == 0 else order(say="That part is done.", seconds=1)
EOF
agent=("$AGENT")
if [ "$AGENT" = claude ]; then agent+=(--permission-mode acceptEdits); fi
place=(-- "${agent[@]}")
if [ "$1" = tmux ]; then
  start_agent "${agent[*]}"
  place=(--tmux agent)
fi
codeman run --prompt 'Work on' --set max_cycles="$2" "${place[@]}" >~/out/run.txt 2>&1
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
