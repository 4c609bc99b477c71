# What the scenes with a goal share.
source ~/rig/scenes/common.sh

mkdir -p ~/.config/codeman
printf '%s\n' 'completion_confirm = "1s"' 'inter_step_delay = "100ms"' >~/.config/codeman/config.toml
agent=(claude --permission-mode default)

# agent_in tmux|pty: sets `place` to the arguments that tell `codeman run` where the agent is.
# shellcheck disable=SC2034
agent_in() {
  place=(-- "${agent[@]}")
  if [ "$1" = tmux ]; then
    tmux -u new -d -s agent -x 100 -y 30 "${agent[*]}"
    eventually 90 shows 'Claude Code'
    place=(--tmux agent)
  fi
}

# keep NAME COMMAND...: its output goes to ~/out/NAME, with its exit code as the last line.
keep() {
  local code=0
  "${@:2}" >~/out/"$1" 2>&1 </dev/null || code=$?
  echo "exit $code" >>~/out/"$1"
}

# verifier_says VERDICT DETAILS: the verifier runs ~/inspect, and then answers.
verifier_says() {
  touch ~/inspect
  printf '%%%%run:inspect\nI had a look.\n{"verdict": "%s", "details": "%s"}\n' "$1" "$2" >~/verifier-reply
}

# goal_is WORDS: whether the line on the goal's status has them.
goal_is() { [[ $(codeman goal show 2>&1) == *$'\n'"goal     $1"* ]]; }
