# A detached backlog with two jobs and one task that cannot pass, and its report in each form.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

git config user.name Dev
git config user.email dev@example.com
cat >TODO.md <<'TASKS'
- [ ] Add up the cart
- [ ] Round prices to cents
- [ ] Charge the card through the payment API
  - check: `echo 'test_charge: FAILED, PAYMENT_KEY is not set'; exit 1`
- [ ] Describe the checkout in the README
TASKS
git add -A
git commit -qm 'List the tasks'

director <<'PY'
work = {
    "Add up the cart": ("cart.py", "def total(cart):\n    return sum(item.price * item.count for item in cart)\n"),
    "Round prices": ("prices.py", "def in_cents(price):\n    return round(price * 100)\n"),
    "Charge the card": ("pay.py", "import os\n\n\ndef charge(card, cents):\n    key = os.environ['PAYMENT_KEY']\n"),
    "Describe the checkout": ("README.md", "# Shop\n\nThe checkout adds up the <cart>, and rounds it to cents.\n"),
}
for number, (title, (name, content)) in enumerate(work.items(), 1):
    if title in goal:
        with open(os.path.expanduser("~/quota"), "w") as quota:
            quota.write(f"{number * 15} {int(time.time()) + 9000} {30 + number} {int(time.time()) + 90000}")
        if round == 0:
            order(write=name, content=content)
        order(say=f"I wrote {name}.\n<promise>COMPLETE</promise>")
order(say="The check needs PAYMENT_KEY, which I do not have.")
PY
verifier_says pass 'It is there.'

keep run codeman run --detach --tasks TODO.md --check true --jobs 2 --reserve 20% --set max_stalled_turns=2 "${quick[@]}" \
  -- claude --permission-mode acceptEdits
keep status codeman status
eventually 180 status_has '"alive":false'
keep report codeman report
codeman report --json >~/out/report.json
codeman report --html >~/out/report.html
keep parked sh -c "$(codeman report | grep -m1 -o 'git diff .*')"
