//! Which task is taken and landed when, whatever the agents and git do.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use proptest::prelude::*;

use super::workbench::{Workbench, judged, success_of};
use crate::machine::Notice;
use crate::policy::backlog::{BacklogEnd, Steering, Task, TaskFormat, TaskList, TaskStatus};
use crate::policy::goal::Judgement;
use crate::policy::work::{Approval, Chore, ChoreOrder, ChoreResult, Merged, Rebased, Stage};
use crate::session::Input;

/// A backlog whose chores succeed as soon as the test lets them, unless it gives another result.
struct Bench(Workbench);

impl Deref for Bench {
    type Target = Workbench;

    fn deref(&self) -> &Workbench {
        &self.0
    }
}

impl DerefMut for Bench {
    fn deref_mut(&mut self) -> &mut Workbench {
        &mut self.0
    }
}

/// Each task is given by the places that it depends on. Its id is its own place.
fn list(tasks: &[&[usize]]) -> TaskList {
    let task = |(place, after): (usize, &&[usize])| Task {
        after: after.to_vec(),
        ..Task::new(place.to_string(), "Do it")
    };
    TaskList {
        checks: vec!["make".into()],
        ..TaskList::new(
            TaskFormat::Checklist,
            tasks.iter().enumerate().map(task).collect(),
        )
    }
}

impl Bench {
    fn new(jobs: usize, tasks: &[&[usize]]) -> Self {
        Self(Workbench::new(list(tasks), jobs, false))
    }

    fn answer_next(&mut self, result: Option<ChoreResult>) {
        if let Some(order) = self.chores.pop_front() {
            self.answer(
                &order,
                result.unwrap_or(success_of(&order.chore)),
                Vec::new(),
            );
        }
    }

    /// Does the chores until it is the agents' turn.
    fn settle(&mut self) -> String {
        while !self.chores.is_empty() {
            self.answer_next(None);
        }
        self.statuses()
    }

    /// Ends the agent's turn, and lets the gates answer with this.
    fn end_turn(&mut self, job: usize, judgement: Judgement) {
        self.0.end_turn(job);
        if self.stage(job) == Some(&Stage::Capture) {
            let order = self.chores.pop_back().unwrap();
            self.answer(&order, success_of(&order.chore), Vec::new());
            let order = self.chores.pop_back().unwrap();
            self.answer(&order, judged(&order.chore, judgement), Vec::new());
        }
    }

    fn then(&mut self, job: usize, judgement: Judgement) -> String {
        self.settle();
        self.end_turn(job, judgement);
        self.settle()
    }

    fn statuses(&self) -> String {
        let statuses = self
            .rows()
            .into_iter()
            .map(|row| row.record.status.to_string());
        statuses.collect::<Vec<_>>().join(" ")
    }

    fn end(&self) -> Option<BacklogEnd> {
        self.backlog().end.clone()
    }

    fn reply(&mut self, steering: Steering) -> Result<String, String> {
        self.feed(0, steering).unwrap_or(Err("no answer".into()))
    }
}

fn verified() -> Judgement {
    Judgement::pass("it is there")
}

fn failed() -> Judgement {
    Judgement::error("no progress")
}

fn refusal<T>() -> Approval<T> {
    Approval::Refused {
        reason: "a hook refused".into(),
        output: "lint".into(),
    }
}

fn conflict() -> ChoreResult {
    ChoreResult::Rebased(Rebased::Moved {
        base: "newer".into(),
        tree: "with markers".into(),
        conflicts: vec!["a.txt".into()],
    })
}

#[test]
fn a_failure_is_parked_its_dependants_are_skipped_and_the_night_goes_on() {
    let mut bench = Bench::new(1, &[&[], &[], &[1], &[2]]);
    assert_eq!(bench.then(0, verified()), "done running open open");
    assert_eq!(bench.then(0, failed()), "done failed skipped skipped");
    assert_eq!(bench.rows()[1].record.branch.as_deref(), Some("parked-1"));
    assert_eq!(
        bench.end().unwrap().to_string(),
        "1 of 4 tasks done, 1 failed, 2 skipped"
    );
}

#[test]
fn only_three_failures_in_a_row_stop_the_run() {
    let mut bench = Bench::new(1, &[&[][..]; 7]);
    for judgement in [failed(), failed(), verified(), failed(), failed()] {
        bench.then(0, judgement);
    }
    assert_eq!(bench.end(), None);
    assert!(bench.then(0, failed()).ends_with("failed open"));
    assert_eq!(bench.end(), Some(BacklogEnd::ThreeFailures));
}

#[test]
fn shared_checks_that_already_fail_stop_the_run_unless_it_is_told_to_go_on() {
    let mut bench = Bench::new(1, &[&[]]);
    bench.answer_next(Some(ChoreResult::Checked(refusal())));
    assert_eq!(bench.settle(), "open");
    let (reason, output) = (Some("a hook refused".into()), "lint".into());
    assert_eq!(
        bench.end(),
        Some(BacklogEnd::ChecksAlreadyFail { reason, output })
    );
    let mut bench = Bench(Workbench::new(list(&[&[]]), 1, true));
    assert_eq!(bench.chores[0].chore, Chore::Rehearse { checks: None });
    assert_eq!(bench.then(0, verified()), "done");
}

#[test]
fn a_conflict_goes_back_once_and_a_refusal_three_times() {
    let refused = ChoreResult::Committed(refusal());
    for (jobs, result, times) in [(2, conflict(), 1), (1, refused, 3)] {
        let mut bench = Bench::new(jobs, &[&[]]);
        bench.setup.settings.max_stalled_turns = 0;
        for _ in 0..=times {
            bench.settle();
            assert!(bench.is_with_agent(0));
            bench.end_turn(0, verified());
            while jobs == 1 && !matches!(bench.chores[0].chore, Chore::Commit { .. }) {
                bench.answer_next(None);
            }
            bench.answer_next(Some(result.clone()));
        }
        assert_eq!(bench.settle(), "failed");
    }
}

#[test]
fn a_task_that_the_person_is_in_the_way_of_waits_and_tells_them_once_while_others_land() {
    let mut bench = Bench::new(2, &[&[], &[]]);
    bench.settle();
    bench.end_turn(0, verified());
    for _ in 0..30 {
        while !matches!(bench.chores[0].chore, Chore::Merge { .. }) {
            bench.answer_next(None);
        }
        let reason = "a file is edited".into();
        bench.answer_next(Some(ChoreResult::InTheWay { reason }));
        assert_eq!(bench.then(1, verified()), "running done");
        bench.wait(0);
    }
    assert_eq!(bench.settle(), "done done");
    let calls = bench
        .events
        .iter()
        .filter(|event| matches!(event, Notice::NeedsPerson { .. }));
    assert_eq!(calls.count(), 1);
}

#[test]
fn a_result_of_the_wrong_kind_lands_nothing() {
    let mut bench = Bench::new(2, &[&[]]);
    bench.settle();
    bench.end_turn(0, verified());
    bench.answer_next(Some(ChoreResult::Committed(Approval::Given("abc".into()))));
    assert_eq!(bench.settle(), "failed");
}

#[test]
fn a_task_waits_for_what_it_depends_on_while_later_ones_run() {
    let mut bench = Bench::new(3, &[&[], &[0], &[]]);
    assert_eq!(bench.then(1, verified()), "running open done");
    assert_eq!(bench.then(0, verified()), "done running done");
}

#[test]
fn after_the_deadline_no_agent_gets_work_and_a_verified_task_still_lands() {
    let mut bench = Bench::new(3, &[&[][..]; 4]);
    bench.settle();
    bench.session.orders.stop_after_turn = true;
    bench.end_turn(0, verified());
    bench.answer_next(Some(conflict()));
    assert_eq!(bench.then(1, verified()), "open done running open");
    bench.interrupt(2);
    assert_eq!(bench.settle(), "open done open open");
    assert_eq!(
        bench.end().unwrap().to_string(),
        "1 of 4 tasks done, 3 still open"
    );
}

#[test]
fn a_tree_that_cannot_be_put_back_takes_no_other_task() {
    let mut bench = Bench::new(1, &[&[], &[]]);
    bench.settle();
    bench.end_turn(0, failed());
    bench.answer_next(Some(ChoreResult::Error {
        message: "disk full".into(),
    }));
    assert_eq!(bench.settle(), "failed open");
    assert_eq!(bench.end().unwrap().to_string(), "disk full");
}

#[test]
fn a_person_adds_skips_and_retries() {
    let add = |text: &str| Steering::Add { text: text.into() };
    let skip = |id: &str| Steering::Skip { id: id.into() };
    let retry = |id: &str| Steering::Retry {
        id: id.into(),
        note: None,
    };
    let mut bench = Bench::new(1, &[&[], &[0], &[]]);
    bench.settle();
    assert!(
        bench
            .reply(add("More\nand why"))
            .unwrap()
            .ends_with("list: More")
    );
    assert!(
        bench
            .reply(skip("9"))
            .unwrap_err()
            .contains("no task has the id")
    );
    assert!(bench.reply(retry("0")).unwrap_err().contains("is running"));
    bench.reply(skip("0")).unwrap();
    assert_eq!(bench.then(0, verified()), "skipped skipped running open");
    assert!(
        bench
            .reply(retry("1"))
            .unwrap_err()
            .contains("decide on that one")
    );
    assert!(bench.reply(retry("0")).unwrap().contains("with 1 that"));
    assert_eq!(bench.then(0, verified()), "running open done open");
    for _ in 0..3 {
        bench.then(0, verified());
    }
    assert_eq!(bench.end(), Some(BacklogEnd::AllDone));
    assert!(bench.reply(add("Late")).is_err());
}

#[test]
fn the_saved_state_does_not_grow_with_the_list() {
    let saved = |count| {
        let mut bench = Bench::new(3, &vec![&[][..]; count]);
        bench.then(1, verified());
        serde_json::to_string(&bench.session).unwrap()
    };
    assert_eq!(saved(10), saved(5000));
}

#[test]
fn taking_only_some_ids_leaves_the_rest_out_of_the_outcome() {
    let mut list = list(&[&[], &[0], &[]]);
    let error = list.keep_only(&["1".into()]).unwrap_err();
    assert!(error.to_string().contains("depends on task 0"));
    assert!(list.keep_only(&["7".into()]).is_err());
    list.keep_only(&["2".into()]).unwrap();
    let mut bench = Bench(Workbench::new(list, 1, false));
    assert_eq!(bench.then(0, verified()), "skipped skipped done");
    assert_eq!(bench.end(), Some(BacklogEnd::AllDone));
}

/// How a chore of a landing can go wrong.
fn setback_of(order: &ChoreOrder) -> Option<ChoreResult> {
    match order.chore {
        Chore::Rebase { .. } => Some(conflict()),
        Chore::Recheck { .. } => Some(ChoreResult::Checked(refusal())),
        Chore::Commit { .. } => Some(ChoreResult::Committed(refusal())),
        Chore::Merge { .. } => Some(ChoreResult::Merged(Merged::Outdated)),
        _ => None,
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Whatever happens in whatever order, also across crashes, each task lands at most once and after what it depends
    /// on, one task lands at a time, and the run can be brought to its one end.
    #[test]
    fn any_night_keeps_the_promises(jobs in 1..4usize, moves in prop::collection::vec((4..24u8, 0..6usize), 0..150)) {
        let mut bench = Bench::new(jobs, &[&[], &[0], &[], &[1, 2], &[], &[]]);
        for (kind, number) in moves {
            let (job, id) = (number % jobs, number.to_string());
            match kind {
                4..=6 => bench.end_turn(job, verified()),
                7 => bench.end_turn(job, failed()),
                8 => bench.interrupt(job),
                9 => drop(bench.reply(Steering::Skip { id })),
                // A task that is retried after the end stays open for the next night.
                10 if !bench.backlog().is_ending() => drop(bench.reply(Steering::Retry { id, note: None })),
                11 => {
                    let tickets = |bench: &Bench| -> BTreeMap<_, _> {
                        bench.chores.iter().map(|order| (order.ticket, order.job)).collect()
                    };
                    let before = tickets(&bench);
                    bench.chores.clear();
                    bench.session = serde_json::from_value(serde_json::to_value(&bench.session).unwrap()).unwrap();
                    bench.feed(0, Input::Launched);
                    prop_assert_eq!(tickets(&bench), before);
                }
                12 => {
                    let setback = bench.chores.front().and_then(setback_of);
                    bench.answer_next(setback);
                }
                13 => bench.chores.make_contiguous().reverse(),
                _ => bench.answer_next(None),
            }
            prop_assert!(bench.chores.iter().filter_map(setback_of).count() <= 1);
            prop_assert!(bench.chores.iter().filter_map(|order| order.job).all(|job| !bench.is_with_agent(job)));
        }
        for turn in 0..30 {
            bench.then(turn % jobs, verified());
        }
        let mut statuses = BTreeMap::new();
        for event in &bench.events {
            if let Notice::Task { id, status, .. } = event {
                let place: usize = id.parse().unwrap();
                prop_assert_ne!(statuses.insert(place, *status), Some(TaskStatus::Done));
                let is_ready = bench.rows()[place].task.after.iter().all(|needed| statuses.get(needed) == Some(&TaskStatus::Done));
                prop_assert!(is_ready || *status != TaskStatus::Running);
            }
        }
        prop_assert_eq!(bench.events.iter().filter(|event| matches!(event, Notice::Stopped { .. })).count(), 1);
        let has_stopped = bench.end() == Some(BacklogEnd::ThreeFailures);
        prop_assert!(has_stopped || !bench.statuses().contains("open"));
        prop_assert_eq!(bench.end() == Some(BacklogEnd::AllDone), bench.statuses() == ["done"; 6].join(" "));
    }
}
