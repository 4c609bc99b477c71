//! A backlog with its real chores in a real repository. Shell scripts play the agents and the person.

use std::sync::Arc;

use super::ChoreRunner;
use crate::machine::Notice;
use crate::os::git::scratch::ScratchRepo;
use crate::os::process::Cancel;
use crate::policy::backlog::BacklogEnd;
use crate::policy::goal::Judgement;
use crate::scenarios::workbench::Workbench;
use crate::store::task_list;

const LIST: &str = "printf -- '- [ ] One\\n- [ ] Two\\n- [ ] Three\\n' >TODO.md";

struct Workshop {
    repo: ScratchRepo,
    runner: ChoreRunner,
    bench: Workbench,
    /// Every note, and all feedback to the agents.
    said: String,
}

impl Workshop {
    /// `committed` makes the first commit, and `uncommitted` runs after it.
    fn new(jobs: usize, committed: &str, uncommitted: &str) -> Self {
        Self::with_source(jobs, committed, uncommitted, "TODO.md")
    }

    fn with_source(jobs: usize, committed: &str, uncommitted: &str, source: &str) -> Self {
        let repo = ScratchRepo::with(committed);
        repo.sh(uncommitted);
        let list = task_list::read(&repo.root.join(source)).unwrap();
        let bench = Workbench::new(list, jobs, false);
        let runner = ChoreRunner {
            dir: repo.root.clone(),
            run_dir: repo.root.with_file_name("state/runs/test"),
            run_id: "test".into(),
            branch: "main".into(),
            jobs,
            setup: Arc::new(bench.setup.clone()),
            cancel: Cancel::default(),
        };
        let said = String::new();
        let mut shop = Self {
            repo,
            runner,
            bench,
            said,
        };
        shop.do_chores();
        shop
    }

    /// Each chore is done twice, as after a crash just before its result was saved.
    fn do_chores(&mut self) {
        while let Some(order) = self.bench.chores.pop_front() {
            let (result, notes) = self.runner.carry_out(&order);
            self.runner.carry_out(&order);
            self.bench.answer(&order, result, notes);
            let work = self.bench.session.jobs[order.job.unwrap_or(0)]
                .work
                .as_ref();
            self.said
                .extend(work.and_then(|work| work.feedback.clone()));
        }
        for event in self.bench.events.drain(..) {
            if let Notice::Note { message } = event {
                self.said += &message;
            }
        }
    }

    #[track_caller]
    fn agent(&self, job: usize, script: &str) -> String {
        assert!(self.bench.is_with_agent(job), "{:#?}", self.bench.backlog());
        let folder = self.bench.session.jobs[job].folder.as_ref().unwrap();
        self.repo
            .sh(&format!("cd '{}'\n{script}", folder.display()))
    }

    #[track_caller]
    fn succeed(&mut self, job: usize, script: &str) {
        self.agent(job, script);
        self.bench.end_turn(job, Judgement::pass("it is there"));
        self.do_chores();
    }

    #[track_caller]
    fn fail(&mut self, job: usize, script: &str) {
        self.agent(job, script);
        self.bench.end_turn(job, Judgement::error("stuck"));
        self.do_chores();
    }

    #[track_caller]
    fn expect(&self, script: &str, output: &str) {
        assert_eq!(
            self.repo.sh(script).replace('\n', "|"),
            output,
            "{script}\n{}\n{:#?}",
            self.said,
            self.bench.backlog()
        );
    }

    #[track_caller]
    fn expect_clean_with_commits(&self, subjects: &str) {
        self.expect("git status --porcelain; git branch --show-current", "main");
        self.expect("git log --reverse --format=%s", subjects);
    }
}

#[test]
fn each_verified_task_is_one_commit_with_its_mark_and_only_its_mark() {
    let mut shop = Workshop::new(1, "", LIST);
    shop.succeed(
        0,
        "echo 1 >one; printf -- '- [x] One\\n- [x] Two\\n- [x] Three\\n- [ ] Mine\\n' >TODO.md",
    );
    shop.expect(
        "git show HEAD:TODO.md",
        "- [x] One|- [ ] Two|- [ ] Three|- [ ] Mine",
    );
    shop.succeed(
        0,
        "git switch -qc feature; echo 2 >two; git add two; git commit -qm Own; echo 3 >more",
    );
    shop.succeed(0, "");
    shop.expect_clean_with_commits("Start|One|Own|Two|Three");
    assert_eq!(shop.bench.rows()[1].record.commits.len(), 2);
    assert_eq!(shop.bench.backlog().end, Some(BacklogEnd::AllDone));
}

#[test]
fn a_hook_that_refuses_sends_the_task_back_unmarked() {
    let hook = "printf '#!/bin/sh\\ngrep -q ^feat: \"$1\" || ! echo Say feat\\n' >.git/hooks/commit-msg; chmod +x .git/hooks/commit-msg";
    let mut shop = Workshop::new(1, LIST, hook);
    shop.succeed(0, "echo 1 >one");
    assert!(shop.said.contains("Say feat"));
    shop.expect("git status --porcelain", "?? one");
    shop.succeed(0, "git add one; git commit -qm 'feat: one'");
    shop.expect_clean_with_commits("Start|feat: one|feat: one");
}

#[test]
fn parking_loses_nothing_and_leaves_ignored_files_alone() {
    let committed =
        format!("{LIST}; echo a >a; echo b >b; echo c >c; printf '.env\\ncache/\\n' >.gitignore");
    let mut shop = Workshop::new(
        1,
        &committed,
        "echo key >.env; mkdir cache; echo x >cache/x; echo Mine >>TODO.md",
    );
    shop.fail(
        0,
        "git add -f .env; git rm -q --cached c; printf 'build/\\nc\\n' >.gitignore; git commit -qam Own
        echo changed >c; echo staged >a; git add a; echo edited >a; rm b; mkdir b build; echo 1 >'b/é *'; echo 2 >build/out
        git init -q inner; echo 3 >inner/file; echo night >>cache/x",
    );
    shop.expect(
        "git status --porcelain; git log --format=%s; ls",
        " M TODO.md|Start|TODO.md|a|b|c|cache",
    );
    shop.expect("cat .env cache/x; tail -1 TODO.md", "key|x|night|Mine");
    shop.expect(
        "for f in a c 'b/é *' build/out; do git show \"codeman/1-one:$f\"; done",
        "edited|changed|1|2",
    );
    shop.expect(
        "git show ':/What was staged' --format= -- a | tail -1; cat .git/codeman/1-one/inner/file",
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
    shop.fail(
        0,
        "git switch -qc side; echo side >a; git commit -qam Side; git switch -q main; echo main >a; git commit -qam Main
        git rebase side || true; touch -t 202001010000 .git/index.lock",
    );
    shop.expect_clean_with_commits("Start");
    shop.expect(
        "git log codeman/1-one --format=%s -E --grep '^(Main|Side)' | sort",
        "Main|Side",
    );
    shop.succeed(0, "echo 2 >two");
    shop.expect_clean_with_commits("Start|Two");
}

#[test]
fn work_in_a_submodule_is_sent_back_or_parked_there() {
    let library = ScratchRepo::with("echo l >l");
    let add = format!(
        "{LIST}; git -c protocol.file.allow=always submodule add -q '{}' lib",
        library.root.display()
    );
    let mut shop = Workshop::new(
        1,
        &add,
        "git -C lib config user.name T; git -C lib config user.email t@example.com",
    );
    shop.succeed(0, "echo new >lib/l");
    assert!(shop.said.contains("submodule lib"));
    shop.fail(0, "");
    shop.expect_clean_with_commits("Start");
    shop.expect("cat lib/l; git -C lib show codeman/1-one:l", "l|new");
}

#[test]
fn a_conflict_is_resolved_by_editing_files_and_the_agents_commits_are_kept() {
    let mut shop = Workshop::new(3, &format!("{LIST}; echo line >shared"), "");
    shop.succeed(0, "echo one >shared");
    shop.succeed(1, "echo two >shared; git commit -qam Own; echo 2 >two; printf -- '- [ ] One\\n- [x] Two\\n- [ ] Three\\n' >TODO.md");
    assert!(
        shop.said.contains("conflict:\nshared\nEdit"),
        "{}",
        shop.said
    );
    assert_eq!(
        shop.agent(1, "grep -c '^[<=>]' shared; grep '^[ot]' shared"),
        "3\ntwo\none"
    );
    shop.succeed(1, "echo one two >shared");
    shop.succeed(2, "echo three >shared");
    // The markers are still there.
    shop.succeed(2, "");
    shop.expect_clean_with_commits("Start|One|Own|Two");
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
    assert!(
        shop.said.contains("[`test ! -e one` exited with 1]"),
        "{}",
        shop.said
    );
    shop.succeed(1, "rm one");
    shop.expect_clean_with_commits("Start|One|Two");
}

#[test]
fn landing_keeps_what_a_person_does_in_the_project() {
    let mut shop = Workshop::new(3, "echo a >a; echo b >b", LIST);
    shop.repo
        .sh("echo mine >a; echo mine >b; git commit -qm Mine b");
    shop.succeed(0, "touch one");
    shop.repo.sh("echo '- [ ] Tomorrow' >>TODO.md");
    shop.succeed(1, "echo theirs >a");
    shop.expect(
        "cat a; git show codeman/2-two:a; git status --porcelain",
        "mine|theirs| M TODO.md| M a",
    );
    shop.repo.sh("git switch -qc elsewhere");
    shop.succeed(2, "touch three");
    shop.expect(
        "git log --reverse --format=%s main; git branch --show-current",
        "Start|Mine|One|Three|elsewhere",
    );
    shop.expect(
        "git show main:TODO.md; tail -1 TODO.md",
        "- [x] One|- [ ] Two|- [x] Three|- [ ] Tomorrow",
    );
}

#[test]
fn an_ignored_file_and_a_folder_of_goals_are_marked_too() {
    let goals = "mkdir goals; echo 'main_goal = \"One\"' >goals/2-a.toml; echo 'main_goal = \"Two\"' >goals/10-b.toml";
    for jobs in [1, 2] {
        let mut shop = Workshop::with_source(jobs, "", goals, "goals");
        shop.succeed(0, "touch one");
        shop.succeed(jobs - 1, "touch two");
        shop.expect_clean_with_commits("Start|One|Two");
        shop.expect(
            "git ls-files goals",
            "goals/done/10-b.toml|goals/done/2-a.toml",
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
