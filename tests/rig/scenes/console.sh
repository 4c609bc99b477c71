# A person at a terminal uses the agent inside `run` as usual, and gets the terminal back.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

tmux -u new -d -s agent -x 100 -y 30 'bash --norc'
inside() {
  tmux send-keys -t agent "clear; stty -g >~/before; codeman run --set typing_hold=8s -- claude; echo ended \$?; stty -g >~/after" Enter
  codeman wait --tmux agent --timeout 60s >/dev/null
}
restored() {
  eventually 20 shows "ended $1"
  eventually 5 cmp -s ~/before ~/after
  [ "$(tmux display -pt agent '#{alternate_on} #{cursor_flag} #{mouse_any_flag}')" = '0 1 0' ]
  rm ~/after
}
tmux send-keys -t agent 'mkdir -p ~/.config/codeman; echo completion_confirm=6 >~/.config/codeman/config.toml' Enter
inside
# Keys that leave the box empty hold the loop all the same.
for _ in {1..10}; do tmux send-keys -t agent BSpace && sleep 1; done
if logged request; then exit 1; fi
tmux send-keys -t agent C-z
sleep 2
codeman wait --tmux agent --timeout 20s >/dev/null
tmux resize-window -t agent -x 70 -y 24
eventually 10 bash -c "tmux capture-pane -pt agent | tail -4 | grep -qxE '(─){70}'"
eventually 40 logged 'hand-off'
codeman ctl pause
codeman wait --tmux agent --timeout 30s >/dev/null
codeman send --tmux agent /exit >/dev/null
restored 0

inside
kill "$(agent_pid)"
restored 1
