# Any agent, in codeman's own PTY or with the argument `tmux` in a pane. Its first prompt is in many scripts, and so is
# its goal. The goal and its check's output also hold each agent's syntax for attaching a file, an image or a skill.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

touch ~/log-bodies
echo ATTACHED-FILE | tee ~/outside.txt >inside.txt
git add inside.txt
base64 -d >~/shot.png <<<iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==
for folder in ~/.{agents,claude,codex}/skills/deploy; do
  mkdir -p "$folder"
  printf '%s\n' --- 'name: deploy' 'description: Deploys' --- ATTACHED-SKILL >"$folder/SKILL.md"
done

scripts=$'लॉगिन पृष्ठ जोड़ें cafe\u0301 👨\u200d👩\u200d👧 ❤\ufe0f 👍🏽 שָׁלוֹם می\u200cخواهم \ufeff日本語 น้ำที่ မြန်မာ की'
# shellcheck disable=SC2016
syntax=$'@inside.txt x@inside.txt @/home/dev/outside.txt $deploy /deploy inside.txt http://127.0.0.1:9/page and\n/home/dev/shot.png'
printf '%s\n' "$scripts" "$syntax" $'broken \xff bytes' >~/output
# It fails twice, since one failure alone is taken for a flake.
echo 'echo >>~/seen; grep -c "" ~/seen | grep -qvx "[12]" || { cat ~/output; false; }' >~/check
echo '{"verdict": "pass", "details": "It is there.", "accepted": ["no_change"]}' >~/verifier-reply
director <<'END'
order(say="Done.\n\n`<promise>COMPLETE</promise>`")
END
codeman goal draft "Quoted $scripts $syntax" --check 'sh ~/check' -o ~/goal.toml

if [ "${1:-}" = tmux ]; then
  start_agent "${AGENT:?}"
  place=(--tmux agent)
  if [ "$AGENT" = kimi ]; then place+=(--set verifier_agent=kimi); fi
else
  place=(--size 100x30 -- "${AGENT:?}")
fi
if [ "$AGENT" = aider ]; then place=(--set 'verifier=cat ~/verifier-reply' "${place[@]}"); fi
timeout 100 codeman run "${quick[@]}" --prompt "Plain $scripts" "${place[@]}" >~/out/plain.txt
timeout 100 codeman run "${quick[@]}" --goal ~/goal.toml "${place[@]}" >~/out/run.txt
