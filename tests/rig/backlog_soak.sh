#!/usr/bin/env bash
# Inside the sandbox: works through $1 tasks (200) with three jobs, while codeman is killed every 5 to 25 s.
# Of each 50 tasks, two are impossible, two change the same line, five meet an API error and one a usage limit.
# It prints its figures, and fails unless every other task is committed once and nothing is left behind.
set -euo pipefail
# shellcheck source=SCRIPTDIR/scenes/backlog_common.sh
source ~/rig/scenes/backlog_common.sh
count=${1:-200}

director <<'END'
# Not every prompt names its task. The log also has those that a limit refused before they came here.
requests = [line for line in open(os.path.expanduser("~/out/model.jsonl")) if f'"{cwd}"' in line]
number = int(re.findall(r"<main_goal>\\nWrite page-(\d+)", "".join(requests))[-1])
seen = os.path.expanduser(f"~/seen-{number}")
if not os.path.exists(seen):
    open(seen, "w").close()
    if number % 10 == 3:
        order("%%error")
    if number % 50 == 11:
        open(os.path.expanduser(f"~/limit-{agent}"), "w").write(str(int(time.time()) + 10))
        order("%%limit:10")
if round == 0:
    line = f"; echo {number} >line" if number % 50 in (24, 25) else ""
    order(run=f"sh -c 'echo Words >page-{number}{line}'")
order(say="Done.\n<promise>COMPLETE</promise>")
END
impossible=0
for ((number = 1; number <= count; number++)); do
  check="test -f page-$number"
  if ((number % 25 == 7)); then check=false impossible=$((impossible + 1)); fi
  printf -- '- [ ] Write page-%s\n  - check: %s\n' "$number" "$check"
done >TODO.md
echo 0 >line
git add -A
git commit -qm Plan

RANDOM=1 SECONDS=0 kills=-1 code=137
while ((code == 137)); do
  kills=$((kills + 1)) code=0
  timeout --foreground --signal KILL $((5 + RANDOM % 20)) codeman run --tasks TODO.md --jobs 3 --check 'test -f line' \
    --set verifier=off --set max_stalled_turns=2 --set limit_grace=2s --set limit_armed_grace=10s --set error_backoff=2s \
    --set limit_probe=5s -- "${agent[@]}" >>~/out/run.txt 2>&1 </dev/null || code=$?
done

codeman tasks --json </dev/null >~/out/tasks.jsonl
cp -r ~/.local/state/codeman/runs ~/out/
commits=$(($(git rev-list --count HEAD) - 2))
twice=$(git log --format=%s | sort | uniq -d | wc -l)
ticked=$(grep -cF '[x]' TODO.md)
pages=$(git ls-files 'page-*' | wc -l)
parked=$(git branch --list 'codeman/*' | wc -l)
left=$({ git status --porcelain && git worktree list | tail -n +2; } | wc -l)
echo "$count tasks in $SECONDS s, exit $code: $kills kills, $(grep -c '"refused"' ~/out/model.jsonl) refused requests," \
  "$(grep -c 'it conflicts' ~/out/run.txt) conflicts"
echo "$commits commits ($twice twice), $ticked ticked, $pages pages, $parked parked of $impossible impossible, $left left behind"
wanted=$((count - impossible))
((code == 1 && commits == wanted && ticked == wanted && pages == wanted && parked == impossible && twice + left == 0))
