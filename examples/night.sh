#!/usr/bin/env bash
# Plays a whole night in a temporary repository, and prints the morning's report. It needs no agent and no account:
# the scripts in examples/night stand in for the agent and the verifier. Everything else is codeman as it really runs.
set -euo pipefail

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
parts=$checkout/examples/night
scratch=$(mktemp -d "${TMPDIR:-/tmp}/codeman-night.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
scratch=$(CDPATH='' cd -- "$scratch" && pwd -P)
mkdir -p "$scratch"/{bin,tmp,shop,home/.config/codeman/profiles}

# The night has its own home and none of your variables, and its PATH holds only what is put in bin below.
# So it cannot reach a real agent, your settings or your own runs.
isolated() {
  env -i HOME="$scratch/home" PATH="$scratch/bin" TMPDIR="$scratch/tmp" GIT_CONFIG_NOSYSTEM=1 "$@"
}

lend() {
  local path
  path=$(type -P "$1") || { echo "$0 needs $1 on the PATH" >&2 && exit 2; }
  [[ $path == /* ]] || path=$PWD/$path
  ln -s "$path" "$scratch/bin/$1"
}

for tool in bash sh git cat dd sleep stty; do lend "$tool"; done

# An older release has no gates, and the original Codeman is another program of the same name.
if type -P codeman >/dev/null; then lend codeman; fi
if [[ $(isolated codeman verify --help 2>/dev/null) != *--base* ]]; then
  echo "Building codeman, since the PATH has none that can play this night." >&2
  target=${CARGO_TARGET_DIR:-target}
  (cd "$checkout" && cargo build --locked --target-dir "$target" && ln -sf "$(cd "$target" && pwd)/debug/codeman" "$scratch/bin")
fi

ln -s "$parts/agent" "$scratch/bin/stand-in"
ln -s "$parts/verifier" "$scratch/bin/verifier"
cp "$parts/profile.toml" "$scratch/home/.config/codeman/profiles/stand-in.toml"
cp "$parts/config.toml" "$scratch/home/.config/codeman"
cp -R "$parts/shop/." "$scratch/shop"

cd "$scratch/shop"
isolated git init --quiet --initial-branch main
isolated git config user.name Example
isolated git config user.email example@example.com
isolated git add --all
isolated git commit --quiet --message 'Open the shop'

show() {
  printf '\n$ %s\n' "$1"
  isolated sh -c "$1" </dev/null
}

show 'cat TODO.md'
# The run exits 1 because two of its tasks wait for you.
show "codeman run --tasks TODO.md --check 'sh check.sh' -- stand-in" 2>&1 || [ $? = 1 ]
show 'git --no-pager log --oneline --graph --decorate --branches'
show 'codeman report'
