# A detached run has two jobs. A person attaches, answers the one that asks, and leaves while the other still works.
# shellcheck source=backlog_common.sh
source ~/rig/scenes/backlog_common.sh
# shellcheck source=terminals.sh
source ~/rig/scenes/terminals.sh

printf -- '- [ ] Write the %s\n' notes guide >TODO.md
git add -A && git commit -qm 'Add the list'
verifier_says pass 'It is there.'
director <<'END'
if round == 0 and "Write the guide" in goal:
    order(run="touch guide.txt")
if round == 0:
    while not os.path.exists(os.path.expanduser("~/go")):
        time.sleep(0.2)
    order(run="sh -c 'echo Words >notes.txt'")
order(say="Done.\n\n`<promise>COMPLETE</promise>`")
END

keep run codeman run --detach --tasks TODO.md --jobs 2 -- claude --permission-mode default
eventually 90 status_has '"health":"needs_person"'
open_terminal midnight 120
desk send-keys -t midnight 'codeman attach; echo returned $?' Enter
eventually 90 terminal_shows midnight 'blocked permission' 'working' '1. Yes' 'a answer'
cp ~/out/midnight ~/out/attached
desk send-keys -t midnight a
eventually 30 terminal_shows midnight '1. Yes' 'Row or text'
desk send-keys -t midnight 1 Enter
eventually 90 test -e guide.txt
desk send-keys -t midnight q
eventually 30 terminal_shows midnight 'returned 0'
desk kill-session -t midnight

touch ~/go
eventually 90 status_has '"alive":false'
keep commits git log --format=%s
keep report codeman report
