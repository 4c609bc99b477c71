# Two nights and the morning between them. One task lands, one is rejected, one asks, and one is held for changing nothing.
# shellcheck source=backlog_common.sh
source ~/rig/scenes/backlog_common.sh

cat >TODO.md <<'END'
- [ ] Write the notes
- [ ] Write the guide
- [ ] Write the licence
- [ ] Write the index
END
echo Words. >index.txt
git add -A
git commit -qm Plan

cat ~/.config/codeman/config.toml - >~/night.toml <<'END'
tasks = "TODO.md"
checks = ["test -f index.txt"]
command = ["claude", "--permission-mode", "acceptEdits"]
END

director <<'END'
page = re.search(r"<main_goal>\s*Write the (\w+)", prompt)
wish = re.search(r"Make it (\w+)", prompt)
if page and page[1] == "licence" and not wish:
    order(say="Which licence do you want?\n<promise>BLOCKED</promise>")
if page and page[1] != "index" and round == 0:
    order(write=f"{page[1]}.txt", content=f"{page[1]}: {wish[1] if wish else 'plain'}\n")
order(say="Done.\n<promise>COMPLETE</promise>")
END
verifier_says pass 'It is there.'

keep first.txt codeman run --config ~/night.toml
codeman tasks --json >~/out/first.jsonl </dev/null
keep report.txt codeman report

codeman ctl reject 2 --note 'Make it short'
codeman ctl retry 3 --note 'Make it MIT'
codeman ctl accept 4
keep morning.txt sh -c 'cat TODO.md; ls -- *.txt; git status --porcelain'

keep second.txt codeman run --config ~/night.toml
keep files.txt cat TODO.md notes.txt guide.txt licence.txt
keep git.txt sh -c 'git status --porcelain; git branch'
git log --reverse --format=%s >~/out/commits.txt
