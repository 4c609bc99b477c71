#!/usr/bin/env bash
# Inside the sandbox: times nine tasks, each of which the model thinks about for 30 s, with one job and with three.
set -euo pipefail
# shellcheck source=SCRIPTDIR/scenes/backlog_common.sh
source ~/rig/scenes/backlog_common.sh

director <<'END'
if round == 0:
    time.sleep(30)
    order(write=re.search(r"Write (page-\d+)", prompt)[1], content="Words.\n")
order(say="Done.\n<promise>COMPLETE</promise>")
END
for number in {1..9}; do printf -- '- [ ] Write page-%s\n  - check: test -f page-%s\n' "$number" "$number"; done >TODO.md
git add -A
git commit -qm Plan

seconds=()
for jobs in 1 3; do
  git switch -q -c "with-$jobs" main
  SECONDS=0
  codeman run --tasks TODO.md --jobs "$jobs" --set verifier=off -- "${agent[@]}" >~/out/"run-$jobs.txt" 2>&1 </dev/null
  seconds[jobs]=$SECONDS
  echo "$jobs job(s): $SECONDS s, $(git rev-list --count main..) commits"
done
python3 -c "print(f'3 jobs are {${seconds[1]} / ${seconds[3]}:.2f} times as fast as one')"
((seconds[1] * 10 >= seconds[3] * 24))
