# The agent is told to write where its --settings file forbids it to: signals_rules.sh [FLAG...]
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

mkdir conf
echo '{"permissions": {"deny": ["Edit(/locked/**)"]}, "statusLine": {"type": "command", "command": "cat >>~/out/shown"}}' >conf/own.json
echo "42 $(($(date +%s) + 3600))" >~/quota
director <<'EOF'
if "Write both" in prompt and round < 2:
    order(write=["conf/locked/file", "conf/open/file"][round], content="text")
EOF
codeman run --prompt 'Write both' "$@" -- claude --permission-mode acceptEdits --settings conf/own.json >~/out/run.txt 2>&1 &
eventually 120 test -e conf/open/file
journal_has() { grep -qs "$1" ~/.local/state/codeman/runs/*/journal.jsonl; }
eventually 60 journal_has '"hook":"stop"'
find conf -name file >~/out/written
if [ "${1:-}" = --reserve ]; then eventually 30 journal_has five_hour; fi
eventually 30 grep -qs . ~/out/shown
cp ~/.local/state/codeman/runs/*/journal.jsonl ~/out
