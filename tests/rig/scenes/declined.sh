# Nobody answers a permission dialog.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

stock_permissions
director <<'END'
if prompt.startswith("Tidy"):
    order(run="touch ~/out/forbidden", escalate=True)
order(say="I did the rest.\n\n<promise>COMPLETE</promise>")
END
keep run codeman run --prompt 'Tidy up' --set decline_after=5s --set 'notify=cat >>~/out/notified.jsonl' -- "$@"
keep report codeman report
