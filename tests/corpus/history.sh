#!/usr/bin/env bash
# history.sh CODEMAN REVISION [COUNT [CHECK]]: runs the gates over each commit up to REVISION, in a scratch clone of the
# repository in the current folder. Prints each commit, how often its check ran, and its flags.
# The default check always passes, so it shows which commits need the old checks, but not whether those would fail.
set -euo pipefail
codeman=$(realpath "$1") last=$(git rev-parse "$2") count=${3:-50} check=${4:-true}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone -q --shared --no-checkout . "$scratch/clone"
cd "$scratch/clone"
jq -nr --arg check "date >>../runs && $check" '"main_goal = \"It works\"\nchecks = \([$check])"' >../goal.toml

for commit in $(git rev-list --reverse --no-merges -n "$count" "$last"); do
  git checkout -qf "$commit"
  : >../runs
  "$codeman" verify ../goal.toml --base "$commit^" --set verifier=off --json >../report || (($? == 1))
  printf '%s\t%s\t%s\n' "${commit:0:7}" "$(wc -l <../runs)" "$(jq -r '[.flags[].kind] | join(",")' ../report)"
done
