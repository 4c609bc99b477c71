# The window is used up after the worker's last reply, so the verifier is the first to be served with paid credits.
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

touch ~/credits
claims_when True
verifier_says pass Fine no_change
echo 'sleep 3; echo ran >>~/out/inspections' >~/inspect
# shellcheck disable=SC2016
check='test -e ~/quota || echo "100 $(($(date +%s) + 15))" >~/quota'
keep run codeman run --prompt 'Ship it' --check "$check" --set limit_grace=1s -- "${agent[@]}"
