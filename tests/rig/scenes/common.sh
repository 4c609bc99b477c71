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
