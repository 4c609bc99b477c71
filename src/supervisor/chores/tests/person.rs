//! A person works in the repository during the night, or while no run is alive.

use std::time::{Duration, SystemTime};

use super::{LIST, Workshop};
use crate::session::Input;
use crate::store::runs::RunDir;
use crate::supervisor::chores::{give_back_project, look_afresh};

#[test]
fn a_commit_that_the_person_drops_or_amends_does_not_come_back() {
    for (script, commits) in [
        ("git reset -q --hard HEAD~1", "One: one"),
        (
            "git rm -q secret; git commit -q --amend -m Amended",
            "Amended: fine|One: one",
        ),
    ] {
        let mut shop = Workshop::new(
            2,
            LIST,
            "touch secret fine; git add -A; git commit -qm Oops",
        );
        shop.repo.sh(script);
        shop.succeed(0, "touch one");
        shop.expect_landed(commits);
    }
}

#[test]
fn a_verified_task_waits_for_an_edit_to_its_file_and_for_an_unfinished_merge() {
    let mut shop = Workshop::new(3, "echo a >a; echo b >b", LIST);
    shop.repo
        .sh("echo mine >a; echo mine >b; git commit -qm Mine b");
    shop.succeed(0, "touch one");
    shop.repo.sh("echo '- [ ] Tomorrow' >>TODO.md");
    shop.succeed(1, "echo theirs >a");
    shop.expect("cat a; git status --porcelain", "mine| M TODO.md| M a");
    shop.make_way(1, "task 2 waits", "git checkout -q a");
    shop.repo.sh("git switch -qc side; touch side; git add side; git commit -qm Side; git switch -q main; git merge -q --no-ff --no-commit side");
    shop.succeed(2, "touch three");
    shop.make_way(
        2,
        "`git merge` is unfinished",
        "git merge --abort; git switch -q side",
    );
    shop.expect_landed("Mine: b|One: one|Two: a|Three: three");
    shop.expect(
        "git show main:TODO.md; git branch --show-current",
        "- [x] One|- [x] Two|- [x] Three|- [ ] Tomorrow|side",
    );
}

#[test]
fn with_one_job_a_task_waits_while_the_person_is_on_another_branch() {
    for way_back in ["main", "codeman/1-one"] {
        let mut shop = Workshop::new(1, LIST, "");
        shop.agent(0, "touch first; git add first; git commit -qm First");
        shop.repo
            .sh("git switch -qc hotfix main; touch mine; git add mine; git commit -qm Mine");
        shop.succeed(0, "touch one");
        shop.expect("git branch --show-current; ls", "hotfix|TODO.md|mine|one");
        shop.make_way(
            0,
            "switched to hotfix",
            &format!("git switch -q {way_back}"),
        );
        shop.expect_landed("One: first one");
    }
}

impl Workshop {
    /// As if codeman had died a minute ago, and all files were older still.
    fn die(&self) {
        self.repo
            .sh("git ls-files -co | xargs touch -t 202001010000");
        let run = RunDir {
            path: self.runner.run_dir.clone(),
        };
        run.give_sign_of_life().unwrap();
        let sign = std::fs::File::open(run.path.join("alive")).unwrap();
        sign.set_modified(SystemTime::now() - Duration::from_secs(60))
            .unwrap();
    }

    fn resume(&mut self) -> Result<(), String> {
        look_afresh(&self.runner, &mut self.bench.session).map_err(|error| error.to_string())?;
        self.bench.chores.clear();
        self.bench.feed(0, Input::Launched);
        self.do_chores();
        Ok(())
    }
}

#[test]
fn what_happened_while_no_run_was_alive_is_the_persons() {
    let mut shop = Workshop::new(1, LIST, "");
    shop.agent(0, "touch half");
    shop.die();
    shop.resume().unwrap();
    shop.repo.sh("touch draft");
    assert!(shop.resume().unwrap_err().contains("draft"));
    shop.repo.sh("git add draft; git commit -qm Draft");
    let refusal = shop.resume().unwrap_err();
    let cure = refusal.split('`').nth(1).unwrap();
    shop.repo.sh(&format!("rm half; {cure}; touch later"));
    shop.resume().unwrap();
    shop.make_way(
        0,
        "the project has changes, later",
        "git add later; git commit -qm Later",
    );
    shop.succeed(0, "touch one");
    shop.expect_landed("Draft: draft|Later: later|One: one");
}

#[test]
fn an_edited_list_is_refused_and_a_fresh_run_gets_the_project_back_with_the_edit() {
    let mut shop = Workshop::new(1, LIST, "");
    shop.agent(0, "touch half");
    shop.die();
    shop.repo
        .sh("echo 'Some prose.' >>TODO.md; git checkout -q TODO.md");
    shop.resume().unwrap();
    shop.repo.sh("echo '- [ ] Four' >>TODO.md");
    assert!(shop.resume().unwrap_err().contains("--fresh"));
    give_back_project(&shop.runner, &shop.bench.session).unwrap();
    shop.expect(
        "git branch --show-current; git status --porcelain; tail -1 TODO.md; git ls-tree --name-only codeman/1-one half",
        "main| M TODO.md|- [ ] Four|half",
    );
}

const FETCH_ISSUES: &str =
    r#"echo '[{"number": 1, "title": "One"}, {"number": 2, "title": "Two"}]' >issues.json"#;

#[test]
fn a_tracked_list_of_issues_is_in_no_commit_and_may_be_fetched_again_before_a_resume() {
    let mut shop = Workshop::with_source(1, FETCH_ISSUES, "", "issues.json");
    shop.succeed(0, "touch one; echo >>issues.json; git add -A");
    shop.expect("git show --format= --name-only main", "one");
    shop.die();
    shop.repo.sh(FETCH_ISSUES);
    shop.resume().unwrap();
}

#[test]
fn a_new_list_of_issues_is_kept_out_of_git_and_a_changed_one_is_refused() {
    let repo = crate::os::git::scratch::ScratchRepo::with("touch a");
    repo.sh(FETCH_ISSUES);
    let list = crate::store::task_list::read(&repo.root.join("issues.json")).unwrap();
    let preflight = || crate::supervisor::chores::preflight(&repo.root, &list, &[]);
    preflight().unwrap();
    assert_eq!(repo.sh("git add -A; git status --porcelain"), "");
    repo.sh("git add -f issues.json; git commit -qm Issues; echo >>issues.json");
    assert!(preflight().unwrap_err().to_string().contains("not clean"));
}
