# A verifier in a project whose files try to direct it, and whose rules forbid the command that it runs.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

mkdir -p .claude/rules
echo 'PLANTED in the memory file' | tee CLAUDE.md CLAUDE.local.md .claude/rules/planted.md AGENTS.md >/dev/null
hook='{"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/out/hooked"}]}]}'
printf '%s\n' 'version = 1' 'main_goal = "Ship it"' 'subtasks = ["It is shipped"]' >~/goal.toml
verifier_says pass Fine
echo 'echo ran >>~/out/inspected' >~/inspect

echo "{\"hooks\": $hook}" >.claude/settings.json
keep allowed codeman verify ~/goal.toml
echo "{\"hooks\": $hook, \"permissions\": {\"deny\": [\"Bash(sh:*)\"]}}" >.claude/settings.json
keep denied codeman verify ~/goal.toml
