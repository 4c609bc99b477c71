# The person's terminals are the sessions of a tmux server that codeman does not use.

desk() { tmux -u -L person "$@"; }

# open_terminal NAME WIDTH
open_terminal() { desk new -d -s "$1" -x "$2" -y 30 'env -u TMUX -u TMUX_PANE bash --norc'; }

# terminal_shows NAME TEXT...: all must be in one capture, since a capture can catch a screen half drawn.
terminal_shows() {
  desk capture-pane -pt "$1" >~/out/"$1" || return
  for text in "${@:2}"; do grep -qF -- "$text" ~/out/"$1" || return; done
}
