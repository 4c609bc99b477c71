# The first turn takes the five-hour window past the reserve, and it resets a little later.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

touch CLAUDE.md AGENTS.md
director <<'END'
if prompt.startswith("Begin"):
    reset = int(time.time()) + 40
    open("/home/dev/quota", "w").write(f"85 {reset} 10 {reset + 86400}")
    open("/home/dev/out/reset", "w").write(str(reset))
    order(say="A start is made.")
if prompt.startswith("Read HANDOFF"):
    order(say="<promise>COMPLETE</promise>")
END
keep run codeman run --prompt 'Begin the work' --reserve 20% -- "$AGENT"
keep status codeman status --json
