# Any agent, through tmux: a turn of 25 seconds and a cycle, then its print mode as a checker and as a verifier.
#
#   agents.sh [VARIANT...]    with variants of Claude Code's settings, the first prompt ends in an API error
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

# The turn streams until its first row has left the screen, runs a tool, and stays silent.
director <<'EOF'
report = "\n\n".join(f"Module {n} has {n * 37} lines and {n % 7} tests." for n in range(24))
if prompt.startswith("First task") and os.path.exists("/home/dev/fail-first"):
    order("%%error")
if prompt.startswith(("First task", "Continue with")):
    if agent == "aider":  # It has no tools.
        time.sleep(12)
        order(say=report, seconds=13)
    if round == 0:
        order(say=report, seconds=9, run="sleep 8")
    time.sleep(8)
    order(say="The first task is done.")
if prompt.startswith("Read HANDOFF"):
    order(say="The list is finished.\n\n`<promise>COMPLETE</promise>`")
EOF
touch ~/log-bodies
if (($#)); then python3 ~/rig/variants.py "$@" && touch ~/fail-first; fi

# What a user would allow for a night.
declare -A flags=([claude]='--permission-mode default' [copilot]="--allow-tool 'shell(sleep)' --allow-tool write"
  [kimi]=--yolo [vibe]=--auto-approve [aider]='--add-gitignore-files HANDOFF.md')
start_agent "$AGENT ${flags[$AGENT]:-}"
# With the default delays, since those are what must hold.
codeman run --tmux agent --set max_cycles=1 --set error_backoff=2s --prompt 'First task' >~/out/run.txt
cp ~/.local/state/codeman/runs/*/journal.jsonl HANDOFF.md ~/out
eventually 60 logged '"prompt": "[^"]*Read HANDOFF'
codeman wait --tmux agent --timeout 60s >/dev/null
codeman detect --tmux agent --json >~/out/verdict.json
keep doctor.txt codeman doctor

echo 'IDLE It waits.' >~/toolless-reply
screen=(--tmux agent)
# Kimi Code hides its model, so no AI check is made on its pane.
if [ "$AGENT" = kimi ]; then tmux capture-pane -ep -t agent >~/screen && screen=(~/screen); fi
keep classified codeman classify "${screen[@]}" --set ai_idle_check=always --set ai_idle_timeout=3m
codeman goal draft 'All is well' --check true -o ~/goal.toml
verifier_says pass 'It is.'
keep verified codeman verify ~/goal.toml --agent "$AGENT"
