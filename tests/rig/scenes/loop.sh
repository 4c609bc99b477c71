# The shell loop of the README, word for word, with a config file that ends it after two cycles.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

mkdir -p ~/.config/codeman
echo 'max_cycles = 2' >~/.config/codeman/config.toml
start_agent "claude --permission-mode default"
while sleep 1; do
  tmux capture-pane -ep -t agent | codeman detect --json | codeman step --state loop.json | codeman send --tmux agent
done >~/out/sent.jsonl &
eventually 200 grep -qs '"phase":"stopped"' loop.json
kill $!
