# Codex runs behind a script, npx and node. It is killed, and the script stays, with Codex's last screen above it.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo "npx --offline -c codex >/dev/tty 2>/dev/null; sleep 300" >~/start
start_agent 'sh ~/start'
codeman detect --tmux agent --follow --json >~/out/seen.jsonl &
eventually 30 grep -q '"state":"idle"' ~/out/seen.jsonl
kill -KILL "$(pgrep -f '/vendor/.*/codex$')"
eventually 30 grep -q no-agent-process ~/out/seen.jsonl
