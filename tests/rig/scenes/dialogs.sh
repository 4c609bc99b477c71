# A person answers the agent's dialogs with `codeman answer`. Each dialog's command would create a file.
# $1 starts the agent, and $2 is a command that lets it ask questions.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

director <<'EOF2'
if prompt.startswith("Make") and round == 0:
    order(run="touch " + prompt.split()[1], escalate=True)
EOF2
start_agent "$1"

ask() {
  eventually 30 codeman send --tmux agent "$2" >/dev/null
  codeman wait --tmux agent --until blocked --timeout 60s >/dev/null
  keep "$1" codeman answer --tmux agent
}
ask permission 'Make declined'
codeman answer --tmux agent 'Leave that file alone'
ask second 'Make approved'
codeman answer --tmux agent 1
eventually 30 test -e approved

if [ -n "${2-}" ]; then
  eventually 30 codeman send --tmux agent "$2" >/dev/null
fi
ask question 'First %%question'
codeman answer --tmux agent 'Neither of those'
ask second-question 'Second %%question'
codeman answer --tmux agent 2
codeman wait --tmux agent --timeout 60s >/dev/null
[ ! -e declined ]
