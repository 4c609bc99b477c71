# Claude Code edits a file after its plan is accepted, and nobody is there to allow that.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

director <<'END'
if not os.path.exists("/home/dev/accepted") and "approved" not in str(result):
    order("%%plan")
open("/home/dev/accepted", "w")
if not os.path.exists("/home/dev/project/made.txt"):
    # A real model takes longer than this to answer.
    time.sleep(1)
    order(write="made.txt", content="made\n")
order(say="`<promise>COMPLETE</promise>`")
END
start_agent 'claude --permission-mode plan'
keep run timeout 60 codeman run --tmux agent "${quick[@]}" --prompt 'Plan it %%plan'
tmux capture-pane -p -t agent >~/out/screen
