use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;

use super::*;
use crate::time::Timestamp;

/// A backlog whose chores succeed as soon as the test lets them, unless it gives another result.
struct Bench {
    list: TaskList,
    backlog: Backlog,
    chores: VecDeque<ChoreOrder>,
    effects: Vec<BacklogEffect>,
}

impl Bench {
    /// Each task is given by the places that it depends on. Its id is its own place.
    fn new(jobs: usize, tasks: &[&[usize]]) -> Self {
        let task = |(place, after): (usize, &&[usize])| Task {
            after: after.to_vec(),
            ..Task::new(place.to_string(), "Do it")
        };
        let list = TaskList {
            source: None,
            format: TaskFormat::Checklist,
            checks: vec!["make".into()],
            tasks: tasks.iter().enumerate().map(task).collect(),
            warnings: Vec::new(),
        };
        let backlog = Backlog::new(jobs, "main".into(), false);
        let mut bench = Self {
            list,
            backlog,
            chores: VecDeque::new(),
            effects: Vec::new(),
        };
        bench.feed(BacklogEvent::Start);
        bench
    }

    fn feed(&mut self, event: BacklogEvent) {
        let effects = self.backlog.step(&self.list, Timestamp::UNIX_EPOCH, &event);
        for effect in effects {
            if let BacklogEffect::Chore(order) = &effect {
                self.chores.push_back(order.clone());
            }
            self.effects.push(effect);
        }
    }

    fn answer(&mut self, result: Option<ChoreResult>) {
        let Some(ChoreOrder { ticket, chore, .. }) = self.chores.pop_front() else {
            return;
        };
        let result = result.unwrap_or(match chore {
            Chore::Begin => ChoreResult::Begun {
                folder: "/tree".into(),
                start: StartPoint::default(),
            },
            Chore::Rebase { .. } => ChoreResult::Rebased { moved: true },
            Chore::Commit { .. } | Chore::Land { .. } => ChoreResult::Committed {
                commits: vec!["abc Do it".into()],
            },
            Chore::Park { id, .. } => ChoreResult::Parked {
                branch: Some(format!("parked-{id}")),
            },
            Chore::FirstChecks { .. } | Chore::Recheck { .. } | Chore::CleanUp => {
                ChoreResult::Passed
            }
        });
        self.feed(BacklogEvent::ChoreDone { ticket, result });
    }

    /// Frees the jobs and does the chores until it is the agents' turn.
    fn settle(&mut self) {
        loop {
            for job in 0..self.backlog.job_count() {
                self.feed(BacklogEvent::JobFree { job });
            }
            if self.chores.is_empty() {
                return;
            }
            self.answer(None);
        }
    }

    fn then(&mut self, event: BacklogEvent) -> String {
        self.settle();
        self.feed(event);
        self.settle();
        self.statuses()
    }

    fn statuses(&self) -> String {
        let rows = self.backlog.rows(&self.list);
        rows.iter()
            .map(|row| row.record.status.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn reply(&mut self, event: BacklogEvent) -> Result<String, String> {
        self.effects.clear();
        self.feed(event);
        let replies = self.effects.iter().filter_map(|effect| match effect {
            BacklogEffect::Reply(reply) => Some(reply.clone()),
            _ => None,
        });
        let [reply] = replies.collect::<Vec<_>>().try_into().unwrap();
        reply
    }
}

fn verified(job: usize) -> BacklogEvent {
    BacklogEvent::Verified { job }
}

fn failed(job: usize) -> BacklogEvent {
    BacklogEvent::Failed {
        job,
        reason: "no progress".into(),
        output: "boom".into(),
    }
}

fn refused() -> Option<ChoreResult> {
    Some(ChoreResult::Refused {
        reason: "a hook refused".into(),
        output: "lint".into(),
    })
}

fn conflict() -> Option<ChoreResult> {
    Some(ChoreResult::Conflict {
        files: vec!["a.txt".into()],
    })
}

#[test]
fn a_failure_is_parked_its_dependants_are_skipped_and_the_night_goes_on() {
    let mut bench = Bench::new(1, &[&[], &[], &[1], &[2]]);
    assert_eq!(bench.then(verified(0)), "done running open open");
    assert_eq!(bench.then(failed(0)), "done failed skipped skipped");
    assert_eq!(
        bench.backlog.rows(&bench.list)[1].record.branch.as_deref(),
        Some("parked-1")
    );
    assert_eq!(
        bench.backlog.end.unwrap().to_string(),
        "1 of 4 tasks done, 1 failed, 2 skipped"
    );
}

#[test]
fn only_three_failures_in_a_row_stop_the_run() {
    let mut bench = Bench::new(1, &[&[][..]; 7]);
    for event in [failed(0), failed(0), verified(0), failed(0), failed(0)] {
        bench.then(event);
    }
    assert_eq!(bench.backlog.end, None);
    assert!(bench.then(failed(0)).ends_with("failed open"));
    assert_eq!(bench.backlog.end, Some(BacklogEnd::ThreeFailures));
}

#[test]
fn shared_checks_that_already_fail_stop_the_run_unless_it_is_told_to_go_on() {
    let mut bench = Bench::new(1, &[&[]]);
    bench.answer(refused());
    assert_eq!(bench.then(BacklogEvent::Start), "open");
    assert_eq!(
        bench.backlog.end,
        Some(BacklogEnd::ChecksAlreadyFail {
            output: "lint".into()
        })
    );
    bench.backlog = Backlog::new(1, "main".into(), true);
    bench.feed(BacklogEvent::Start);
    assert!(bench.chores.is_empty());
    assert_eq!(bench.then(verified(0)), "done");
}

#[test]
fn a_conflict_goes_back_once_and_a_refusal_three_times() {
    for (result, times) in [(conflict(), 1), (refused(), 3)] {
        let mut bench = Bench::new(2, &[&[]]);
        for _ in 0..=times {
            bench.settle();
            assert!(bench.backlog.is_with_agent(0));
            bench.feed(verified(0));
            bench.answer(result.clone());
        }
        bench.settle();
        assert_eq!(bench.statuses(), "failed");
    }
}

#[test]
fn a_task_waits_for_what_it_depends_on_while_later_ones_run() {
    let mut bench = Bench::new(3, &[&[], &[0], &[]]);
    assert_eq!(bench.then(verified(1)), "running open done");
    assert_eq!(bench.then(verified(0)), "done running done");
}

#[test]
fn after_the_deadline_no_agent_gets_work_and_a_verified_task_still_lands() {
    let mut bench = Bench::new(3, &[&[][..]; 4]);
    bench.then(BacklogEvent::NoMoreTasks);
    bench.feed(verified(0));
    bench.answer(conflict());
    assert_eq!(bench.then(verified(1)), "open done running open");
    assert_eq!(
        bench.then(BacklogEvent::Interrupted { job: 2 }),
        "open done open open"
    );
    assert_eq!(
        bench.backlog.end.unwrap().to_string(),
        "1 of 4 tasks done, 3 still open"
    );
}

#[test]
fn a_tree_that_cannot_be_put_back_takes_no_other_task() {
    let mut bench = Bench::new(1, &[&[], &[]]);
    bench.settle();
    bench.feed(failed(0));
    bench.answer(Some(ChoreResult::Error {
        message: "disk full".into(),
    }));
    bench.settle();
    assert_eq!(bench.statuses(), "failed open");
    assert_eq!(bench.backlog.end.unwrap().to_string(), "disk full");
}

#[test]
fn a_person_adds_skips_and_retries() {
    let (skip, retry) = (
        |id: &str| BacklogEvent::Skip { id: id.into() },
        |id: &str| BacklogEvent::Retry { id: id.into() },
    );
    let mut bench = Bench::new(1, &[&[], &[0], &[]]);
    bench.settle();
    assert!(
        bench
            .reply(BacklogEvent::Add {
                text: "More\nand why".into()
            })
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
    assert!(bench.effects.contains(&BacklogEffect::Withdraw { job: 0 }));
    assert_eq!(bench.then(verified(0)), "skipped skipped running open");
    assert!(
        bench
            .reply(retry("1"))
            .unwrap_err()
            .contains("retry that one")
    );
    assert!(bench.reply(retry("0")).unwrap().contains("with 1 that"));
    assert_eq!(bench.then(verified(0)), "running open done open");
    for _ in 0..3 {
        bench.then(verified(0));
    }
    assert_eq!(bench.backlog.end, Some(BacklogEnd::AllDone));
    assert!(
        bench
            .reply(BacklogEvent::Add {
                text: "Late".into()
            })
            .is_err()
    );
}

#[test]
fn the_saved_state_does_not_grow_with_the_list() {
    let saved = |count| {
        let mut bench = Bench::new(3, &vec![&[][..]; count]);
        bench.then(verified(1));
        serde_json::to_string(&bench.backlog).unwrap()
    };
    assert_eq!(saved(10), saved(5000));
}

#[test]
fn taking_only_some_ids_leaves_the_rest_out_of_the_outcome() {
    let mut bench = Bench::new(1, &[&[], &[0], &[]]);
    assert!(
        bench
            .list
            .keep_only(&["1".into()])
            .unwrap_err()
            .to_string()
            .contains("depends on task 0")
    );
    assert!(bench.list.keep_only(&["7".into()]).is_err());
    bench.list.keep_only(&["2".into()]).unwrap();
    assert_eq!(bench.then(verified(0)), "skipped skipped done");
    assert_eq!(bench.backlog.end, Some(BacklogEnd::AllDone));
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Whatever happens in whatever order, also across crashes, each task lands at most once and after what it depends
    /// on, one task lands at a time, and the run can be brought to its one end.
    #[test]
    fn any_night_keeps_the_promises(jobs in 1..4usize, moves in prop::collection::vec((0..24u8, 0..6usize), 0..150)) {
        let mut bench = Bench::new(jobs, &[&[], &[0], &[], &[1, 2], &[], &[]]);
        for (kind, number) in moves {
            let (job, id) = (number % jobs, number.to_string());
            let is_landing = |order: &ChoreOrder| {
                matches!(order.chore, Chore::Rebase { .. } | Chore::Recheck { .. } | Chore::Commit { .. } | Chore::Land { .. })
            };
            match kind {
                0..=3 => bench.feed(BacklogEvent::JobFree { job }),
                4..=6 => bench.feed(verified(job)),
                7 => bench.feed(failed(job)),
                8 => bench.feed(BacklogEvent::Interrupted { job }),
                9 => bench.feed(BacklogEvent::Skip { id }),
                10 => bench.feed(BacklogEvent::Retry { id }),
                11 => {
                    let mut before: Vec<_> = bench.chores.drain(..).collect();
                    before.sort_by_key(|order| order.ticket);
                    bench.backlog = serde_json::from_value(serde_json::to_value(&bench.backlog).unwrap()).unwrap();
                    bench.feed(BacklogEvent::Resumed);
                    prop_assert_eq!(&bench.chores, &before);
                }
                12 if bench.chores.front().is_some_and(is_landing) => {
                    bench.answer([refused(), conflict(), Some(ChoreResult::Outdated)][number % 3].clone());
                }
                13 => bench.chores.make_contiguous().reverse(),
                _ => bench.answer(None),
            }
            prop_assert!(bench.chores.iter().filter(|it| is_landing(it)).count() <= 1);
            prop_assert!(bench.chores.iter().filter_map(|it| it.job).all(|job| !bench.backlog.is_with_agent(job)));
        }
        for turn in 0..30 {
            bench.then(verified(turn % jobs));
        }
        let mut statuses = BTreeMap::new();
        for effect in &bench.effects {
            if let BacklogEffect::News(TaskNews { id, status, .. }) = effect {
                let place: usize = id.parse().unwrap();
                prop_assert_ne!(statuses.insert(place, *status), Some(TaskStatus::Done));
                let is_ready = bench.list.tasks[place].after.iter().all(|it| statuses.get(it) == Some(&TaskStatus::Done));
                prop_assert!(is_ready || *status != TaskStatus::Running);
            }
        }
        prop_assert_eq!(bench.effects.iter().filter(|it| matches!(it, BacklogEffect::End(_))).count(), 1);
        let has_stopped = bench.backlog.end == Some(BacklogEnd::ThreeFailures);
        prop_assert!(has_stopped || !bench.statuses().contains("open"));
        prop_assert_eq!(bench.backlog.end == Some(BacklogEnd::AllDone), bench.statuses() == ["done"; 6].join(" "));
    }
}
