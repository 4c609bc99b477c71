# The first turn uses up the quota down to the reserve, which resets soon after: signals_reserve.sh pty|tmux
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo Notes | tee CLAUDE.md AGENTS.md >/dev/null
director <<'EOF'
if not os.path.exists("/home/dev/quota"):
    reset = int(time.time()) + 25
    open("/home/dev/out/reset", "w").write(str(reset))
    open("/home/dev/quota", "w").write(f"85 {reset}")
    order(say="The first part is done.")
if "The task" in prompt and time.time() > int(open("/home/dev/out/reset").read()):
    order(say="All done.\n\n<promise>COMPLETE</promise>")
EOF
agent=("$AGENT")
if [ "$AGENT" = claude ]; then agent+=(--permission-mode acceptEdits); fi
place=(-- "${agent[@]}")
if [ "$1" = tmux ]; then
  if [ "$AGENT" = claude ]; then codeman hook install --status-line; fi
  start_agent "${agent[*]}"
  place=(--tmux agent)
fi
keep run.txt codeman run --prompt 'The task' --reserve 20% --set limit_buffer=1s "${place[@]}"
codeman status --json >~/out/status.json
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
