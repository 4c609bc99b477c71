# A detached run outlives its terminal. A person looks in, leaves, answers a dialog from a phone, and the run finishes.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh
# shellcheck source=terminals.sh
source ~/rig/scenes/terminals.sh
in_the_evening

director <<'PY'
if round == 0:
    open(os.path.expanduser("~/asked"), "w").close()
    while not os.path.exists(os.path.expanduser("~/go")):
        time.sleep(0.2)
    order(run="touch greeting.txt")
order(say="The greeting is there.\n<promise>COMPLETE</promise>")
PY

open_terminal evening 100
desk send-keys -t evening "codeman run --detach --prompt 'Write the greeting' --until 07:00 ${quick[*]} \
-- claude --permission-mode default; echo returned \$?" Enter
eventually 90 terminal_shows evening 'returned 0'
desk kill-session -t evening
eventually 60 test -e ~/asked

open_terminal midnight 100
desk send-keys -t midnight 'codeman attach; echo returned $?' Enter
# The agent draws itself anew for this terminal's size.
eventually 30 terminal_shows midnight 'Claude Code' 'working | cycle 1' '07:00 | Write the greeting'
cp ~/out/midnight ~/out/attached
desk send-keys -t midnight C-b d
eventually 30 terminal_shows midnight 'returned 0'

touch ~/go
eventually 60 status_has '"health":"needs_person"'
keep status codeman status
open_terminal phone 42
desk send-keys -t phone 'codeman status --watch' Enter
eventually 30 terminal_shows phone '1 needs you' '1. Yes' 'a answer'
cp ~/out/phone ~/out/live
desk send-keys -t phone a
eventually 30 terminal_shows phone '1. Yes' 'Row or text'
cp ~/out/phone ~/out/question
test ! -e greeting.txt
desk send-keys -t phone 1 Enter

eventually 60 terminal_shows phone 'finished'
test -e greeting.txt
keep report codeman report
