# In its first task Claude Code asks for a worktree of its own, and in its second it leaves shells running.
# $1 is `tmux` or `own`, for who starts it.
# shellcheck source=backlog_common.sh
source ~/rig/scenes/backlog_common.sh

echo 'echo made >one' >~/one
echo 'setsid sleep 501 >/dev/null 2>&1 & echo made >two' >~/two
echo 'pgrep -af "^sleep (50.|777)" | cut -d" " -f2- >~/out/alive.txt; echo made >three' >~/three
echo '{"mcpServers": {"helper": {"command": "sh", "args": ["-c", "sleep 777; true"]}}}' >~/helper.json
director <<'END'
task = re.search(r"<main_goal>\s*Do (\w+)", prompt)
if "task-notification" in prompt and round == 0:
    order(run="sh -c 'echo late >late'")
if task and round == 0 and task[1] != "three":
    order("%%background:500" if task[1] == "two" else "%%worktree:leave" if "ExitWorktree" in prompt else "%%worktree")
if task and round == (task[1] != "three"):
    order(run=f"sh ~/{task[1]}")
order(say="Done.")
END
for name in one two three; do printf -- '- [ ] Do %s\n  - check: test -e %s\n' "$name" "$name"; done >TODO.md
git add -A
git commit -qm Plan

agent+=(--mcp-config ~/helper.json --disallowedTools Workflow)
place=(-- "${agent[@]}")
if [ "$1" = tmux ]; then
  start_agent "${agent[*]}"
  place=(--tmux agent)
fi
keep run.txt codeman run --tasks TODO.md --set verifier=off --set background_wait=1s "${place[@]}"
keep files.txt git ls-files
keep kept.txt cat .claude/worktrees/own/one
