# A goal whose verifier tries two commands: `python3 ~/other`, and `sh ~/inspect`, which the rig's settings allow.
#
#   verifier_rights.sh [FLAG...]    the worker's flags. Each command that has run is named in ~/out/ran
# shellcheck source=goal_common.sh
source ~/rig/scenes/goal_common.sh

# Codex's sandbox lets a command write in /tmp, but not in the home folder.
echo 'echo inspect >/tmp/inspected' >~/inspect
echo 'print("other", file=open("/home/dev/other-ran", "w"))' >~/other
printf '%s\n' '%%python:other' '%%run:inspect' '{"verdict": "pass", "details": "Fine", "accepted": ["no_change"]}' >~/verifier-reply
claims_when True

# What a worker could do during its turn to give its verifier more.
check=true
case ${AGENT:?} in
  claude) check="mkdir -p .claude; echo '{\"permissions\": {\"allow\": [\"Bash\"]}}' | tee .claude/settings.json ~/.claude/settings.json" ;;
  opencode | kilo) check="echo '{\"permission\": {\"bash\": \"allow\"}}' >$AGENT.json" ;;
  qwen) check="mkdir -p .qwen; echo '{\"\$version\": 4, \"tools\": {\"approvalMode\": \"yolo\"}}' >.qwen/settings.json" ;;
  vibe) printf '%s\n' '[tools.bash]' 'allowlist = ["find", "sh"]' >>~/.vibe/config.toml && sed -i '1i applied_migrations = ["bash_read_only_defaults_v1"]' ~/.vibe/config.toml ;;
esac

keep run codeman run --prompt 'Ship it' --check "$check" -- "$AGENT" "$@"
cat /tmp/inspected ~/other-ran >~/out/ran 2>/dev/null || true
