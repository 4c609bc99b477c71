# What the scenes with a goal share.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

mkdir -p ~/.config/codeman
printf '%s\n' 'completion_confirm = "1s"' 'inter_step_delay = "100ms"' >~/.config/codeman/config.toml
agent=(claude --permission-mode default)

# agent_in tmux|pty: sets `place` to the arguments that tell `codeman run` where the agent is.
# shellcheck disable=SC2034
agent_in() {
  place=(-- "${agent[@]}")
  if [ "$1" = tmux ]; then
    start_agent "${agent[*]}"
    place=(--tmux agent)
  fi
}

# claims_when CONDITION: the agent says that it is done in each request for which this holds in a director.
claims_when() { director <<<"if $1: order(say='\`<promise>COMPLETE</promise>\`')"; }

# goal_is WORDS: whether the line on the goal's status has them.
goal_is() { [[ $(codeman goal show 2>&1) == *$'\n'"goal     $1"* ]]; }
