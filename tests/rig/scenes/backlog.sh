# Five tasks for as many jobs as $1 says. Two change the same line, and one is impossible.
# shellcheck source=backlog_common.sh
source ~/rig/scenes/backlog_common.sh

cat >TODO.md <<'END'
# Tonight

- [ ] Paint it red
  - check: `grep -q red colours.txt`
- [ ] Paint it blue
  - check: `grep -q blue colours.txt`
- [ ] Write the moon
  - check: `false`
- [ ] Write the notes
- [ ] Write the guide
END
echo colours: >colours.txt
git add -A
git commit -qm Plan

director <<'END'
colour = re.search(r"Paint it (\w+)", goal)
page = re.search(r"Write the (\w+)", goal)
if round == 0 and "These files conflict" in prompt:
    order(write="colours.txt", content="colours: red blue\n")
if round == 0 and colour:
    order(write="colours.txt", content=f"{open(f'{cwd}/colours.txt').read().strip()} {colour[1]}\n")
if round == 0 and page:
    order(write=f"{page[1]}.txt", content="Words.\n")
order(say="Done.\n<promise>COMPLETE</promise>")
END
verifier_says pass 'It is there.'

keep run.txt codeman run --tasks TODO.md --jobs "$1" --check 'test -f colours.txt' --set max_stalled_turns=2 -- "${agent[@]}"
keep tasks.txt codeman tasks
keep git.txt sh -c 'git log --format=%s | sort; git status --porcelain; git branch; git worktree list | grep -c .; ls'
keep files.txt sh -c 'grep "^- " TODO.md; tr " " "\n" <colours.txt | sort; git show codeman/3-write-the-moon:moon.txt'
