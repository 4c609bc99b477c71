//! A backlog with its real chores in a real repository. Shell scripts play the agents and the person.

mod contents;
mod history;
mod person;
mod properties;
mod tasks;
mod worktrees;

use std::sync::Arc;

use super::ChoreRunner;
use crate::machine::Notice;
use crate::os::git::scratch::ScratchRepo;
use crate::os::process::{Cancel, Job};
use crate::policy::goal::Judgement;
use crate::policy::work::{Chore, ChoreOrder, Stage};
use crate::scenarios::workbench::{Workbench, judged};
use crate::store::task_list;

const LIST: &str = "printf -- '- [ ] One\\n- [ ] Two\\n- [ ] Three\\n' >TODO.md";

struct Workshop {
    repo: ScratchRepo,
    runner: ChoreRunner,
    bench: Workbench,
    /// What the gates say next.
    judgement: Judgement,
    /// Whether each chore is done twice, as after a crash just before its result was saved.
    repeats: bool,
    /// Every note and call for a person, and all feedback to the agents.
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
            key: "key".into(),
            branch: "main".into(),
            keeps_branches: false,
            jobs,
            setup: Arc::new(bench.setup.clone()),
            cancel: Cancel::default(),
        };
        let mut shop = Self {
            repo,
            runner,
            bench,
            judgement: Judgement::pass("it is there"),
            repeats: true,
            said: String::new(),
        };
        shop.do_chores();
        shop
    }

    fn do_chore(&mut self, order: &ChoreOrder) {
        let (result, notes) = match &order.chore {
            Chore::Judge { goal, task, .. } => {
                let folder = self.bench.session.jobs[order.job.unwrap()]
                    .folder
                    .as_ref()
                    .unwrap();
                for check in &goal.checks {
                    Job::shell(check).dir(folder).run();
                }
                let result = judged(&order.chore, self.judgement.clone());
                self.runner
                    .after_gates(order, task.as_ref().unwrap(), result)
                    .unwrap()
            }
            _ if self.repeats => {
                let (_, mut notes) = self.runner.carry_out(order).unwrap();
                let (result, more) = self.runner.carry_out(order).unwrap();
                notes.extend(more);
                (result, notes)
            }
            _ => self.runner.carry_out(order).unwrap(),
        };
        self.bench.answer(order, result, notes);
        let work = self.bench.session.jobs[order.job.unwrap_or(0)]
            .work
            .as_ref();
        self.said
            .extend(work.and_then(|work| work.feedback.clone()));
        for event in self.bench.events.drain(..) {
            if let Notice::Note { message } | Notice::NeedsPerson { message, .. } = event {
                self.said += &message;
            }
        }
    }

    fn do_chores(&mut self) {
        while let Some(order) = self.bench.chores.pop_front() {
            self.do_chore(&order);
        }
    }

    #[track_caller]
    fn agent(&self, job: usize, script: &str) -> String {
        assert!(
            self.bench.is_with_agent(job),
            "{}\n{:#?}",
            self.said,
            self.bench.backlog()
        );
        let folder = self.bench.session.jobs[job].folder.as_ref().unwrap();
        let identity = format!("export GIT_COMMITTER_NAME='{}'", super::head::AGENT);
        self.repo
            .sh(&format!("{identity}; cd '{}'\n{script}", folder.display()))
    }

    #[track_caller]
    fn end_turn(&mut self, job: usize, script: &str, judgement: Judgement) {
        self.agent(job, script);
        self.judgement = judgement;
        self.bench.end_turn(job);
        self.do_chores();
    }

    #[track_caller]
    fn succeed(&mut self, job: usize, script: &str) {
        self.end_turn(job, script, Judgement::pass("it is there"));
    }

    #[track_caller]
    fn fail(&mut self, job: usize, script: &str) {
        self.end_turn(job, script, Judgement::error("stuck"));
    }

    /// The job's task waits, and has said these words. The person then does this, and the task is tried again.
    #[track_caller]
    fn make_way(&mut self, job: usize, words: &str, script: &str) {
        assert!(
            matches!(self.bench.stage(job), Some(Stage::Wait { .. })),
            "{:?}",
            self.bench.stage(job)
        );
        self.expect_said(words);
        self.repo.sh(script);
        self.bench.wait(job);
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
    fn expect_said(&self, words: &str) {
        assert!(
            self.said.contains(words),
            "{}\n{:#?}",
            self.said,
            self.bench.backlog()
        );
    }

    /// Each commit of the user's branch, oldest first, as its subject and its files but for the task file.
    #[track_caller]
    fn expect_landed(&self, commits: &str) {
        let log = "for c in $(git rev-list --reverse main | tail -n +2); do
            echo $(git show --no-renames --format=%s: --name-only $c | grep -vx TODO.md); done";
        self.expect(log, commits);
    }

    #[track_caller]
    fn expect_clean_on_main(&self) {
        self.expect("git status --porcelain; git branch --show-current", "main");
    }
}
