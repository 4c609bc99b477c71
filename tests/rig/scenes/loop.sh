# The README's shell loop, which is the argument, with a config file that ends it after two cycles: loop.sh COMMAND
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

mkdir -p ~/.config/codeman
echo 'max_cycles = 2' >~/.config/codeman/config.toml
start_agent "claude --permission-mode default"
keep loop bash -c "$1"
