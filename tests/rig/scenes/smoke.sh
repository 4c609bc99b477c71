# The rig itself: a turn with a tool, a verifier, and a logged body.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo 'codeman --version >~/out/version' >~/task
tmux -u new -d -s agent -x 100 -y 30 "claude --permission-mode default '$1'"
eventually 90 shows 'That step is finished.'

printf '%s\n' '%%run:inspect' 'All is well.' >~/verifier-reply
echo 'echo inspected >~/out/inspection' >~/inspect
claude -p --tools Bash,Read <<<'Judge this %%error'

touch ~/log-bodies
claude -p <<<'Once more' >/dev/null
