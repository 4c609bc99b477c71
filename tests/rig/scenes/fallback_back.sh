# A short limit hands a night to Codex, and Claude Code gets it back at the first cycle after the reset.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

touch CLAUDE.md AGENTS.md
director <<'END'
if agent == "claude" and prompt.startswith("Begin"):
    order("%%limit:30")
if agent == "claude":
    order(say="<promise>COMPLETE</promise>")
if "hand-off to" not in prompt:
    order(say="Some more is done.", seconds=10)
END
keep run codeman run --prompt 'Begin the work' --fallback codex --set fallback_after=0 --set limit_grace=45s \
  --set max_idle_cycles=0 -- claude --permission-mode default
