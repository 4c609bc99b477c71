//! Agents, a person and kills in any order, with real git.

use proptest::prelude::*;

use super::{LIST, Workshop};
use crate::policy::goal::Judgement;
use crate::session::Input;
use crate::supervisor::chores::look_afresh;

/// What an agent does beside its work. `$F` is a new file of its own, which each leaves in the tree.
const AGENT: [&str; 8] = [
    "echo $F >$F",
    "echo $F >$F; git add $F; git commit -qm Own",
    "echo $F >$F; git add $F; git commit -q --amend --no-edit",
    "git diff --quiet HEAD && ! git log --format=%cn HEAD --not main | grep -q agent && git reset -q --keep HEAD~1; echo $F >$F",
    "git switch -qc b$F; echo $F >$F",
    "git merge -q --no-edit feature || git merge --abort; echo $F >$F",
    "git pull -q --no-rebase --no-edit origin main || git merge --abort; echo $F >$F",
    "echo $F >$F; git stash -qu; git stash pop -q",
];

/// What the person does in the project. With one job they keep to the ways that leave its tree alone.
const PERSON: [&str; 9] = [
    "git push -q origin main",
    "cd ../other; git pull -q --no-rebase --no-edit; echo $F >$F; git add $F; git commit -qm Theirs; git push -q",
    "git fetch -q origin main:main",
    "echo $F >$F; git add $F; git commit -qm Mine $F",
    "echo $F >$F; git log -n1 --format=%s | grep -q Mine && git add $F && git commit -q --amend --no-edit $F",
    "git log -n1 --format=%s | grep -q Mine && git reset -q HEAD~1",
    "git switch -q feature || git switch -q main",
    "echo $F >$F; git stash -qu",
    "git pull -q --no-rebase --no-edit origin main || git merge --abort",
];

const SET_UP: &str = "git commit -q --allow-empty -m Second
    git switch -qc feature; echo f >feature; git add -A; git commit -qm Feature; git switch -q main
    git clone -q --bare . ../remote; git remote add origin \"$PWD/../remote\"; git clone -q ../remote ../other
    git -C ../other config user.name O; git -C ../other config user.email o@example.com; git -C ../other config commit.gpgSign false";

struct Night {
    shop: Workshop,
    /// Each file that an agent has made, with its task's title.
    made: Vec<(String, String)>,
    files: usize,
}

impl Night {
    fn new_file(&mut self) -> String {
        self.files += 1;
        format!("file{}", self.files)
    }

    fn work(&mut self, job: usize, script: &str, judgement: Judgement) {
        let stage = self.shop.bench.stage(job);
        let is_judged = matches!(stage, Some(super::Stage::Capture | super::Stage::Check));
        if self.shop.bench.is_with_agent(job) && !is_judged {
            let (file, place) = (
                self.new_file(),
                self.shop.bench.session.jobs[job].running_place(),
            );
            self.shop
                .agent(job, &format!("set +e; F={file}; {script}; true"));
            self.made.push((
                file,
                self.shop.bench.rows()[place.unwrap()].task.title.clone(),
            ));
            self.shop.judgement = judgement;
            self.shop.bench.end_turn(job);
        }
    }

    /// Does some chores, and checks after each that the user's branch has only moved forward.
    fn do_chores(&mut self, count: usize) {
        for _ in 0..count {
            let Some(order) = self.shop.bench.chores.pop_front() else {
                break;
            };
            let git = crate::os::git::Git::at(&self.shop.repo.root);
            let before = git.hash("main").unwrap();
            self.shop.do_chore(&order);
            let after = git.hash("main").unwrap();
            assert!(
                before == after || git.hash("main~1").unwrap() == before,
                "{order:?}"
            );
        }
    }

    /// The next chore is done, but its result is lost.
    fn kill(&mut self) {
        if let Some(order) = self.shop.bench.chores.front()
            && !matches!(order.chore, super::Chore::Judge { .. })
        {
            self.shop.runner.carry_out(order).unwrap();
        }
        self.shop.bench.chores.clear();
        if !self.shop.bench.session.has_stopped() {
            look_afresh(&self.shop.runner, &mut self.shop.bench.session).unwrap();
            self.shop.bench.feed(0, Input::Launched);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, max_shrink_iters: 0, ..crate::seeded() })]

    #[test]
    fn the_branch_only_moves_forward_by_a_tasks_own_change_and_nothing_is_lost(
        jobs in 1..3usize,
        moves in prop::collection::vec((0..8u8, 0..72usize, 0..8usize), 10..14),
    ) {
        let mut shop = Workshop::new(jobs, LIST, SET_UP);
        shop.repeats = false;
        let mut night = Night { shop, made: Vec::new(), files: 0 };
        let mut persons_files = Vec::new();
        for (kind, choice, chores) in moves {
            match kind {
                0..=2 => night.work(choice % jobs, AGENT[choice / 9], Judgement::pass("fine")),
                3 => night.work(choice % jobs, AGENT[choice / 9], Judgement::error("stuck")),
                4..=6 => {
                    let (file, script) = (night.new_file(), PERSON[choice % if jobs == 1 { 3 } else { 9 }]);
                    night.shop.repo.sh(&format!("set +e; F={file}; {script}; true"));
                    if script.starts_with("echo") {
                        persons_files.push(file);
                    }
                }
                _ => night.kill(),
            }
            night.do_chores(chores);
        }
        night.shop.repo.sh(if jobs > 1 { "git switch -q main" } else { "" });
        for turn in 0..12 {
            night.shop.bench.wait(turn % jobs);
            night.work(turn % jobs, AGENT[0], Judgement::pass("fine"));
            night.do_chores(50);
        }

        let shop = &night.shop;
        prop_assert!(shop.bench.session.has_stopped(), "{}", shop.said);
        for row in shop.bench.rows() {
            for commit in &row.record.commits {
                let hash = commit.split(' ').next().unwrap();
                let files = shop.repo.sh(&format!("git merge-base --is-ancestor {hash} main; git show --format= --name-only {hash}"));
                let own = night.made.iter().filter(|(_, title)| *title == row.task.title);
                let mut own: Vec<_> = own.map(|(file, _)| file.as_str()).chain(["TODO.md"]).collect();
                own.sort_unstable();
                prop_assert_eq!(files.lines().collect::<Vec<_>>(), own, "{}", shop.said);
            }
        }
        let everywhere = shop.repo.sh("ls; git log --all --reflog -m --format= --name-only");
        for file in night.made.iter().map(|(file, _)| file).chain(&persons_files) {
            prop_assert!(everywhere.lines().any(|name| name == file), "{file} is lost");
        }
    }
}
