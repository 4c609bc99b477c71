# Awkward texts, each saved as ~/out/text-N, and then each place at which `send` must refuse.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

start_agent "claude --permission-mode default"
touch README.md
# shellcheck disable=SC2016,SC1003
texts=(
  '-n starts with a dash and ends;'
  $'two "quoted" \'lines\'\n\n  $(touch pwned) `id` #{pane_id} ~ naïve 完了 🎉'
  'see @README.md'
  '!touch pwned'
  'ends in a backslash\'
  $'controls \x03 \x1b[201~ \r end'
  "$(printf 'word%d ' {1..400})end"
  "$(printf 'line %d é\n' {1..60})"
  "$(printf 'line %d of a very long text é\n' {1..3200})"
)
for n in "${!texts[@]}"; do
  printf %s "${texts[n]}" >~/out/text-"$n"
  codeman wait --tmux agent --timeout 60s
  if ((n < 7)); then codeman send --tmux agent "${texts[n]}"; else codeman send --tmux agent --file ~/out/text-"$n"; fi
done >/dev/null
[ ! -e pwned ]

refused() {
  local code=0
  codeman send --tmux agent 'never sent' >~/out/refusal 2>/dev/null || code=$?
  [ $code = 1 ] && grep -q "$1" ~/out/refusal
}
codeman wait --tmux agent --timeout 60s >/dev/null
tmux copy-mode -t agent
refused 'copy mode'
tmux send-keys -t agent -X cancel
tmux send-keys -t agent -l mine
eventually 10 shows mine
refused draft
tmux send-keys -t agent C-u
eventually 10 codeman classify --tmux agent >/dev/null

# Of two writers, one gets through.
codeman send --tmux agent 'one writer %%permission' >/dev/null 2>&1 &
codeman send --tmux agent 'one writer %%permission' >/dev/null 2>&1 || true
wait $! || true
codeman wait --tmux agent --until blocked --timeout 30s >/dev/null
refused dialog
kill -9 "$(agent_pid)"
codeman wait --tmux agent --until exited --timeout 10s >/dev/null
refused shell
