//! Whatever an agent does to the history, only its own change lands.

use super::{LIST, Workshop};

const FEATURE: &str =
    "git switch -qc feature; touch unready; git add -A; git commit -qm Unready; git switch -q main";

#[test]
fn a_reset_an_amend_a_merge_or_a_switch_neither_undoes_a_task_nor_brings_in_other_history() {
    for script in [
        "git reset -q --hard HEAD~1; touch two",
        "git reset -q --soft HEAD~1; touch two; git add -A; git commit -qm Both",
        "touch two; git add -A; git commit -q --amend -m Amended",
        "git merge -q --no-edit feature; touch two",
        "touch two; git add -A; git commit -qm Own; git rebase -q feature",
        "git switch -q feature; touch two",
        "touch two; git add -A; git commit -qm Own; git switch -q --detach main",
        "git pull -q --no-rebase --no-edit . feature; touch two",
    ] {
        let mut shop = Workshop::new(1, LIST, FEATURE);
        shop.repeats = false;
        shop.succeed(0, "touch one");
        shop.succeed(0, script);
        shop.expect_landed("One: one|Two: two");
        shop.expect(
            "ls; git ls-tree --name-only feature",
            "TODO.md|one|two|TODO.md|unready",
        );
    }
}

#[test]
fn a_conflict_is_resolved_by_editing_files() {
    let mut shop = Workshop::new(3, &format!("{LIST}; echo line >shared"), "");
    shop.succeed(0, "echo one >shared");
    shop.succeed(1, "echo two >shared; git commit -qam Own; echo 2 >two; printf -- '- [ ] One\\n- [x] Two\\n- [ ] Three\\n' >TODO.md");
    shop.expect_said("conflict:\nshared\nEdit");
    assert_eq!(
        shop.agent(1, "grep -c '^[<=>]' shared; grep '^[ot]' shared"),
        "3\none\ntwo"
    );
    shop.succeed(1, "echo one two >shared");
    shop.succeed(2, "echo three >shared");
    // The markers are still there.
    shop.succeed(2, "");
    shop.expect_clean_on_main();
    shop.expect_landed("One: shared|Two: shared two");
    shop.expect(
        "cat shared two TODO.md",
        "one two|2|- [x] One|- [x] Two|- [ ] Three",
    );
    shop.expect(
        "git branch --format='%(refname:short)'; git worktree list | grep -c .",
        "codeman/3-three|main|1",
    );
    shop.expect(
        "git grep -c three codeman/3-three -- shared; ls ../state/worktrees",
        "codeman/3-three:shared:1",
    );
}

#[test]
fn checks_run_again_on_top_of_what_has_landed() {
    let list = "printf -- '- [ ] One\\n- [ ] Two\\n  - check: `test ! -e one`\\n' >TODO.md";
    let mut shop = Workshop::new(2, list, "");
    shop.succeed(0, "touch one");
    shop.succeed(1, "touch two");
    shop.expect_said("[`test ! -e one` exited with 1]");
    shop.succeed(1, "rm one");
    shop.expect_landed("One: one|Two: one two");
}
