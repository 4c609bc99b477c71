//! A task's one commit, its mark, its hooks and its parking.

use super::{LIST, Workshop};
use crate::policy::backlog::BacklogEnd;
use crate::policy::goal::Judgement;

fn hook(name: &str, script: &str) -> String {
    format!("printf '#!/bin/sh\\n%s\\n' '{script}' >.git/hooks/{name}; chmod +x .git/hooks/{name}")
}

#[test]
fn each_verified_task_is_one_commit_with_its_mark_and_only_its_mark() {
    let mut shop = Workshop::new(1, "", LIST);
    shop.expect("git branch --show-current", "codeman/1-one");
    shop.succeed(
        0,
        "echo 1 >one; printf -- '- [x] One\\n- [x] Two\\n- [x] Three\\n- [ ] Mine\\n' >TODO.md",
    );
    shop.expect(
        "git show main:TODO.md",
        "- [x] One|- [ ] Two|- [ ] Three|- [ ] Mine",
    );
    shop.succeed(
        0,
        "git switch -qc feature; echo 2 >two; git add two; git commit -qm Own; echo 3 >more",
    );
    shop.succeed(0, "echo 3 >three; git add three; git commit -qm Third");
    shop.expect_landed("One: one|Two: more two|Three: three");
    shop.expect_clean_on_main();
    shop.expect(
        "git log -n1 --format=%b; git log -n1 --format=%cn",
        "The agent's own commits:|- Third||Codeman-Task: 3||Tester",
    );
    shop.expect(
        "git log --glob=refs/codeman --format=%s --grep=^Third",
        "Third",
    );
    shop.expect("git branch --format='%(refname:short)'", "feature|main");
    assert_eq!(shop.bench.backlog().end, Some(BacklogEnd::AllDone));
}

#[test]
fn an_agent_cannot_delete_the_task_file_or_its_tasks() {
    for (jobs, ignore, script) in [
        (1, "", "rm TODO.md"),
        (2, "", "git rm -q TODO.md; git commit -qm Gone"),
        (1, "", "echo '- [x] One' >TODO.md"),
        (1, "echo TODO.md >.gitignore", "rm TODO.md"),
    ] {
        let mut shop = Workshop::new(jobs, &format!("{LIST}; {ignore}"), "");
        shop.succeed(0, &format!("touch one; {script}"));
        shop.expect_landed("One: one");
        shop.expect("cat TODO.md", "- [x] One|- [ ] Two|- [ ] Three");
    }
}

#[test]
fn the_right_box_is_ticked_after_an_agent_has_edited_the_list() {
    for (edited, expected) in [
        (
            "- [ ] One (in a.rs)|- [ ] Two|- [ ] Three",
            "- [x] One (in a.rs)|- [ ] Two|- [ ] Three",
        ),
        (
            "- [ ] One|  - Again|- [ ] One|- [ ] Two|- [ ] Three",
            "- [ ] One|  - Again|- [x] One|- [ ] Two|- [ ] Three",
        ),
        (
            "- [ ] One|- [ ] One|- [ ] Two|- [ ] Three",
            "- [x] One|- [ ] Two|- [ ] Three",
        ),
    ] {
        let mut shop = Workshop::new(1, LIST, "");
        shop.succeed(
            0,
            &format!("touch one; echo '{edited}' | tr '|' '\\n' >TODO.md"),
        );
        shop.expect("git show main:TODO.md", expected);
    }
}

#[test]
fn an_ignored_file_and_a_folder_of_goals_are_marked_too() {
    let goals = "mkdir goals; echo 'main_goal = \"One\"' >goals/2-a.toml; echo 'main_goal = \"Two\"' >goals/10-b.toml";
    for jobs in [1, 2] {
        let mut shop = Workshop::with_source(jobs, "", goals, "goals");
        shop.succeed(0, "touch one");
        shop.succeed(jobs - 1, "touch two");
        shop.expect_clean_on_main();
        shop.expect(
            "git ls-files",
            "goals/done/10-b.toml|goals/done/2-a.toml|one|two",
        );

        let mut shop = Workshop::new(jobs, "echo TODO.md >.gitignore", LIST);
        shop.succeed(0, "touch one");
        shop.fail(
            jobs - 1,
            "printf -- '- [x] One\\n- [x] Two\\n- [ ] Three\\n' >TODO.md",
        );
        shop.expect(
            "cat TODO.md; git ls-files TODO.md",
            "- [x] One|- [ ] Two|- [ ] Three",
        );
    }
}

#[test]
fn a_hook_that_refuses_sends_the_task_back_unmarked() {
    let hook = hook("pre-commit", "! git diff --cached | grep ^.FORBIDDEN");
    let mut shop = Workshop::new(1, LIST, &hook);
    shop.succeed(0, "echo FORBIDDEN >one");
    shop.expect_said("+FORBIDDEN");
    shop.expect("git status --porcelain", "?? one");
    shop.succeed(0, "echo fine >one");
    shop.expect_landed("One: one");
}

#[test]
fn a_hook_that_only_reformats_costs_no_turn() {
    let hook = hook(
        "pre-commit",
        "! grep -qs ugly one || { echo neat >one; exit 1; }",
    );
    let mut shop = Workshop::new(1, LIST, &hook);
    shop.succeed(0, "echo ugly >one");
    shop.expect("git show main:one", "neat");
}

#[test]
fn a_hook_that_refuses_everything_is_found_before_the_first_task_and_one_that_guards_main_is_no_such_hook()
 {
    for jobs in [1, 2] {
        let shop = Workshop::new(jobs, LIST, &hook("pre-commit", "echo no linter; exit 1"));
        let end = shop.bench.backlog().end.as_ref().unwrap().to_string();
        assert!(
            end.contains("pre-commit") && end.contains("no linter"),
            "{end}"
        );
        shop.expect(
            "git branch --show-current; git branch | wc -l; git worktree list | wc -l",
            "main|1|1",
        );
    }
    let guard = hook("pre-commit", "test $(git branch --show-current) != main");
    let mut shop = Workshop::new(1, LIST, &guard);
    shop.succeed(0, "touch one");
    shop.expect_landed("One: one");
}

#[test]
fn a_key_that_stops_signing_ends_the_run_and_is_not_sent_to_the_agent() {
    let mut shop = Workshop::new(1, LIST, "");
    shop.agent(
        0,
        "touch one; git config commit.gpgSign true; git config gpg.program false",
    );
    shop.bench.end_turn(0);
    let commit = loop {
        match shop.bench.chores.pop_front().unwrap() {
            order if matches!(order.chore, super::Chore::Commit { .. }) => break order,
            order => shop.do_chore(&order),
        }
    };
    let error = shop.runner.carry_out(&commit).unwrap_err();
    assert!(error.to_string().contains("cannot sign"), "{error}");
    shop.repo.sh("git config commit.gpgSign false");
    shop.do_chore(&commit);
    shop.do_chores();
    shop.expect_landed("One: one");
}

#[test]
fn what_checks_write_is_never_committed_even_if_the_agent_runs_them() {
    let list = "echo a >a; printf -- '- [ ] One\\n  - check: `date +%%N >coverage.out; echo more >>a`\\n' >TODO.md";
    for jobs in [1, 2] {
        let mut shop = Workshop::new(jobs, list, "");
        shop.end_turn(0, "touch one", Judgement::fail("not yet"));
        shop.succeed(0, "echo mine >coverage.out");
        shop.expect_landed("One: one");
        shop.expect_clean_on_main();
    }
}

#[test]
fn a_file_outside_a_sparse_checkout_lands() {
    let committed = format!("{LIST}; mkdir in out; touch in/a out/b");
    for jobs in [1, 2] {
        let mut shop = Workshop::new(jobs, &committed, "git sparse-checkout set in");
        shop.succeed(0, "mkdir -p out; echo new >out/new");
        shop.expect_landed("One: out/new");
        shop.expect(
            "git status --porcelain; git ls-tree -r --name-only main out",
            "out/b|out/new",
        );
    }
}

#[test]
fn parking_loses_nothing_and_leaves_ignored_files_alone() {
    let committed =
        format!("{LIST}; echo a >a; echo b >b; echo c >c; printf '.env\\ncache/\\n' >.gitignore");
    let uncommitted = "echo key >.env; mkdir cache; echo x >cache/x; echo Mine >>TODO.md";
    let mut shop = Workshop::new(1, &committed, uncommitted);
    shop.agent(
        0,
        "git add -f .env; git rm -q --cached c; printf 'build/\\nc\\n' >.gitignore; git commit -qam Own
        echo changed >c; echo staged >a; git add a; echo edited >a; rm b; mkdir b build; echo 1 >'b/é *'; echo 2 >build/out
        git init -q inner; echo 3 >inner/file; echo night >>cache/x",
    );
    shop.bench.session.orders.stop_after_turn = true;
    shop.bench.interrupt(0);
    shop.do_chores();
    shop.expect(
        "git status --porcelain; git log --format=%s; ls",
        " M TODO.md|Start|TODO.md|a|b|c|cache",
    );
    shop.expect("cat .env cache/x; tail -1 TODO.md", "key|x|night|Mine");
    shop.expect(
        "for f in a c 'b/é *'; do git show \"codeman/1-one:$f\"; done",
        "edited|changed|1",
    );
    shop.expect(
        "git show $(git log --all -n1 --format=%H -- build/out):build/out",
        "2",
    );
    shop.expect(
        "git show ':/What was staged' --format= -- a | tail -1; cat .git/codeman/*/inner/file",
        "+staged|3",
    );
    shop.expect(
        "git log codeman/1-one --format=%s --grep Own; git ls-tree codeman/1-one cache",
        "Own",
    );
}

#[test]
fn parking_ends_a_half_done_rebase_and_removes_a_stale_lock() {
    let mut shop = Workshop::new(1, &format!("{LIST}; echo a >a"), "");
    shop.agent(
        0,
        "git switch -qc side; echo side >a; git commit -qam Side; git switch -q codeman/1-one; echo own >a; git commit -qam Own
        git rebase side || true; touch -t 202001010000 .git/index.lock",
    );
    shop.bench.interrupt(0);
    shop.do_chores();
    shop.expect(
        "git log codeman/1-one --format=%s -E --grep '^(Own|Side)' | sort",
        "Own|Side",
    );
    shop.succeed(0, "echo 2 >two");
    shop.expect_landed("One: two");
}
