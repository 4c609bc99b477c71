# The README's first night, which is the argument, on a new install: first_night.sh COMMAND
# shellcheck source=common.sh
source ~/rig/scenes/common.sh
in_the_evening

stock_permissions
git config --global user.name dev && git config --global user.email dev@example.com
echo 'Our own notes for the agent.' >CLAUDE.md
printf -- '- [ ] %s\n' one two three >TODO.md
git add -A && git commit -qm 'Add the list'
# Each turn does one item, with the agent's own editing tool and its shell.
director <<'END'
if "TODO.md" in prompt:
    todo = open(f"{cwd}/TODO.md").read()
    item = re.search(r"- \[ \] (\w+)", todo)
    if round == 0:
        order(write=f"{item[1]}.txt", content="done\n")
    if round == 1:
        order(write="TODO.md", content=todo.replace("[ ]", "[x]", 1))
    if round == 2:
        order(run="git add -A && git commit -qm 'Do an item'")
    order(say="That item is done." if item else "The list is done.\n\n`<promise>COMPLETE</promise>`")
END
keep run bash -c "$1"
keep commits git log --format=%s
keep tracked git ls-files
keep uncommitted git status --short
keep memory cat CLAUDE.md
keep report codeman report
