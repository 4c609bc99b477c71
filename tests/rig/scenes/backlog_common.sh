# What the scenes with a backlog share.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

git config --global user.name Dev
git config --global user.email dev@example.com
mkdir -p ~/.config/codeman
printf '%s\n' 'completion_confirm = "1s"' 'inter_step_delay = "100ms"' >~/.config/codeman/config.toml
agent=("${AGENT:?}")
if [ "$AGENT" = claude ]; then agent+=(--permission-mode acceptEdits); fi
