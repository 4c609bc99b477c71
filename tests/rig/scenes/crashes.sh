# codeman is killed at each step of a cycle, and the same command carries on: crashes.sh before|typed|after
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent "claude --permission-mode default"
# This tmux kills its caller at the chosen moment of the first try at each prompt.
mkdir ~/shim
cat >~/shim/tmux <<'SHIM'
#!/bin/bash
step=$(grep -o '"phase":"[a-z_]*"' ~/.local/state/codeman/runs/*/state.json 2>/dev/null | cut -d'"' -f4)
crash() { [ "$1" != "$MOMENT" ] || ! mkdir ~/out/killed-"$step" 2>/dev/null || { kill -9 $PPID; exit 1; }; }
case " $* " in
  *" source-file "*) crash before; /usr/bin/tmux "$@"; crash typed ;;
  *" Enter "*) /usr/bin/tmux "$@"; crash after ;;
  *) exec /usr/bin/tmux "$@" ;;
esac
SHIM
chmod +x ~/shim/tmux
run=(codeman run --tmux agent --set completion_confirm=2s --set delivery_timeout=5s --set max_cycles=1)
for _ in {1..5}; do
  if MOMENT=$1 PATH=~/shim:$PATH "${run[@]}" >>~/out/run.txt 2>&1; then exit; fi
  status_has '"health":"dead"'
done
exit 1
