# The agent is killed in its second turn, and is started again: signals_restart.sh [ITS ARGUMENT...]
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

touch ~/log-bodies
director <<'EOF'
if prompt == "The operand":
    order(say="Said before the kill.")
if "The task" in prompt and not os.path.exists("/home/dev/killed"):
    order("%%stall:200")
EOF
codeman run --prompt 'The task' "${quick[@]}" -- "$AGENT" "$@" >~/out/run.txt 2>&1 &
run=$!
trap 'cp ~/.local/state/codeman/runs/*/{journal.jsonl,screen-1.txt} ~/out' EXIT
eventually 120 logged '"prompt": "[^"]*The task'
has_conversation() { grep -qs '"conversation":"' ~/.local/state/codeman/runs/*/journal.jsonl; }
eventually 30 has_conversation
mv ~/out/model.jsonl ~/out/before.jsonl
touch ~/killed
kill -KILL -- -"$(pgrep -P "$run" -o)"
eventually 60 logged '"final": true'
