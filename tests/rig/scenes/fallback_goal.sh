# Claude Code meets a weekly limit in mid-turn, and Codex finishes the goal.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

director <<'END'
if agent == "claude":
    order(run="sh -c 'echo 1 >first-half'") if round == 0 else order("%%weekly:300000")
if round == 0:
    order(run="sh -c 'echo 2 >second-half'")
order(say="`<promise>COMPLETE</promise>`")
END
verifier_says pass 'Both halves are there.'
keep run codeman run --prompt 'Write both halves' --check 'test -e first-half -a -e second-half' --fallback codex \
  -- claude --permission-mode default
keep report codeman report
if pgrep -x claude --runstates D,R,S,T; then exit 1; fi
