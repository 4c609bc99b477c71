# A long turn uses up the five-hour window, and the account goes on with paid credits until it resets.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

touch CLAUDE.md AGENTS.md ~/credits
echo 'sleep 1' >~/work
director <<'END'
if prompt.startswith("Begin"):
    if round == 0:
        # A screen names only the minute.
        reset = (int(time.time()) + 75) // 60 * 60
        open("/home/dev/quota", "w").write(f"100 {reset} 10 {reset + 86400}")
        open("/home/dev/out/reset", "w").write(str(reset))
    order(run="sh ~/work")
order(say="`<promise>COMPLETE</promise>`")
END
agent=("$AGENT")
if [ "$AGENT" = claude ]; then agent+=(--permission-mode acceptEdits); fi
keep run codeman run --prompt 'Begin the work' --set limit_grace=2s -- "${agent[@]}"
keep report codeman report
