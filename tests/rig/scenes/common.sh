# What scenes share. Load it with `source ~/rig/scenes/common.sh`.

# eventually SECONDS COMMAND...: waits until the command succeeds.
eventually() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    if ((SECONDS >= deadline)); then echo "still false after $1 s: ${*:2}" >&2 && return 1; fi
    sleep 0.2
  done
}

# shows TEXT: whether the pane `agent` shows it.
shows() { [[ $(tmux capture-pane -p -t agent) == *"$1"* ]]; }

# logged PATTERN: whether a line of the model's log matches.
logged() { grep -qsE -- "$1" ~/out/model.jsonl; }

# start_agent COMMAND: starts it from a shell in the pane `agent`, and waits for its prompt.
start_agent() {
  tmux -u new -d -s agent -x 100 -y 30 'bash --norc'
  tmux send-keys -t agent "$1" Enter
  # Agents draw their prompt before they have finished starting, and each wait needs a second of stillness.
  for _ in 1 2 3; do codeman wait --tmux agent --timeout 180s >/dev/null; done
}

# agent_pid: the program that the pane's shell is running.
agent_pid() { pgrep -P "$(tmux display -pt agent '#{pane_pid}')"; }

# status_has PATTERN: whether `codeman status --json` matches.
status_has() { codeman status --json | grep -qE -- "$1"; }

# keep NAME COMMAND...: its output goes to ~/out/NAME, with its exit code as the last line.
keep() {
  local code=0
  "${@:2}" >~/out/"$1" 2>&1 </dev/null || code=$?
  echo "exit $code" >>~/out/"$1"
}

# verifier_says VERDICT DETAILS [FLAG]: the verifier runs ~/inspect, and then answers, and accepts that flag.
verifier_says() {
  touch ~/inspect
  printf '%%%%run:inspect\nI had a look.\n{"verdict": "%s", "details": "%s", "accepted": [%s]}\n' "$1" "$2" "${3:+\"$3\"}" >~/verifier-reply
}

# stock_permissions: before an agent starts, takes away what the rig allows it beyond a new install.
stock_permissions() {
  rm -f ~/.gemini/policies/gemini-policy.toml
  python3 - ~/.claude/settings.json ~/.qwen/settings.json ~/.config/{opencode/opencode,kilo/kilo}.json <<'EOF'
import json, pathlib, sys
for file in filter(pathlib.Path.exists, map(pathlib.Path, sys.argv[1:])):
    kept = {key: value for key, value in json.loads(file.read_text()).items() if not key.startswith("permission")}
    file.write_text(json.dumps(kept))
EOF
}

# in_the_evening: picks a time zone in which it is 22 o'clock, so that `--until 07:00` never falls inside a scene.
in_the_evening() {
  TZ=$(printf 'Etc/GMT%+d' $(((10#$(date -u +%H) + 14) % 24 - 12)))
  export TZ
}

# director: makes the Python on stdin the model's director. It has the request's fields as variables, the prompt's
# main goal as `goal`, and `order(say=...)`.
director() {
  {
    printf '%s\n' '#!/usr/bin/python3' 'import json, os, re, sys, time' 'globals().update(json.load(sys.stdin))' \
      'goal = "".join(re.findall(r"<main_goal>(.*?)</main_goal>", prompt, re.S))' \
      'def order(word=None, **keys): print(word or json.dumps(keys)); sys.exit()'
    cat
  } | install -m 755 /dev/stdin ~/director
}

# Settings for the scenes that are not about timing.
# shellcheck disable=SC2034
quick=(--set completion_confirm=1s --set auto_accept_delay=1s --set inter_step_delay=200ms)
