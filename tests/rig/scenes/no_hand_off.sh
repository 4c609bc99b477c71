# The hand-off is only claimed, and then denied; later codeman is away while a person works.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo "Last week's task" >HANDOFF.md
touch CLAUDE.md ~/lying
director <<'END'
if "hand-off" in prompt and os.path.exists("/home/dev/lying"):
    order(say="I have written the hand-off.") if "not been written" not in prompt else order("%%write:/etc/handoff")
if "hand-off" in prompt and round == 1:
    open("/home/dev/written", "w")
    order(say="Written.", seconds=4)
if prompt.startswith("My own"):
    order(say="\n\n".join(f"Line {number} of the answer." for number in range(60)))
END
start_agent "claude --permission-mode default"
keep kept codeman run --tmux agent "${quick[@]}" --set max_cycles=1 --set decline_after=1s --prompt "Tonight's task"
cp HANDOFF.md ~/out/untouched

rm ~/lying
run=(codeman run --tmux agent "${quick[@]}" --set max_cycles=1)
"${run[@]}" >~/out/before 2>&1 &
eventually 60 test -e ~/written
kill -HUP $!
wait $! || true
codeman wait --tmux agent --timeout 60s >/dev/null
codeman send --tmux agent 'My own work' >/dev/null
eventually 30 shows 'Line 59'
keep resumed "${run[@]}"
