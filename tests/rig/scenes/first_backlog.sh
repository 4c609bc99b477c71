# The README's night with a backlog, on a new install: first_backlog.sh RUN-COMMAND REPORT-COMMAND
# shellcheck source=common.sh
source ~/rig/scenes/common.sh
in_the_evening

stock_permissions
git config --global user.name dev && git config --global user.email dev@example.com
printf -- '- [ ] Write the %s\n' notes guide >TODO.md
git add -A && git commit -qm 'Add the list'
# The sandbox has no Rust, so this stands in for the project's tests.
install -m 755 /dev/stdin ~/bin/cargo <<'END'
#!/bin/sh
if [ -e guide.txt ] && [ ! -s guide.txt ]; then echo 'guide is empty' && exit 101; fi
END
echo "10 $(($(date +%s) + 9000))" >~/quota
# The first try at the guide fails the check.
director <<'END'
if round == 0 and "guide is empty" in prompt:
    order(write="guide.txt", content="Words.\n")
if round == 0:
    page = re.search(r"Write the (\w+)", prompt)[1]
    order(write=f"{page}.txt", content="" if page == "guide" else "Words.\n")
if round == 1:
    order(run="cargo test")
order(say="Done.\n\n`<promise>COMPLETE</promise>`")
END
printf '%s\n' 'I had a look.' '{"verdict": "pass", "details": "It is there."}' >~/verifier-reply

keep run bash -c "$1"
eventually 180 status_has '"alive":false'
keep commits git log --format=%s
keep uncommitted git status --short
bash -c "$2"
cp night.html ~/out
keep report codeman report
