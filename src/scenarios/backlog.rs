//! A backlog with its jobs' machines and goals.

use super::prelude::*;
use super::run_sim::{RunSim, claimed, shown};
use super::supply::quota;
use crate::policy::backlog::{Backlog, Steering, Task, TaskFormat, TaskList, TaskStatus};
use crate::policy::goal::{Retry, Ruling};
use crate::policy::work::{Approval, Chore, ChoreResult};
use crate::session::{Input, Session};

use Step::{Clear, Continue, Kickstart, Prompt};
use TaskStatus::{Done, Failed, Open, Skipped};

/// One task for each entry, which is its own check or else empty. All share the check `true`.
fn backlog(checks: &[&str], jobs: usize, settings: &[&str]) -> RunSim {
    let mut tasks = Vec::new();
    for (check, number) in checks.iter().zip(1..) {
        let mut task = Task::new(format!("{number}"), &format!("Do thing {number}"));
        task.goal
            .checks
            .extend(Some(check.to_string()).filter(|it| !it.is_empty()));
        tasks.push(task);
    }
    let list = TaskList {
        checks: vec!["true".into()],
        ..TaskList::new(TaskFormat::Checklist, tasks)
    };
    let backlog = Backlog::new(&list, jobs, "main".into(), false);
    let mut sim = RunSim::new(Session::of_backlog(backlog, jobs), 1, settings);
    sim.setup.tasks = Some(list);
    sim.feed(0, Input::Launched);
    sim
}

fn statuses(sim: &RunSim) -> Vec<TaskStatus> {
    let rows = sim
        .session
        .backlog
        .as_ref()
        .unwrap()
        .rows(sim.setup.tasks.as_ref().unwrap());
    rows.iter().map(|row| row.record.status).collect()
}

#[test]
fn each_task_gets_a_fresh_context_and_its_own_prompt_with_no_hand_off_between() {
    let mut sim = backlog(&["", "", ""], 1, &["max_cycles=1"]);
    sim.turn = Box::new(|_| claimed());
    assert_eq!(
        (sim.finish(), sim.session.has_succeeded()),
        (StopReason::TasksDone, true)
    );
    assert_eq!(sim.steps(), [Kickstart, Clear, Kickstart, Clear, Kickstart]);
    let prompt = &sim.typed[2].text;
    assert!(
        prompt.contains("<main_goal>\nDo thing 2")
            && !prompt.contains("<main_goal>\nDo thing 1")
            && !prompt.contains("HANDOFF")
    );
}

#[test]
fn a_task_that_fails_is_parked_and_the_night_goes_on() {
    for jobs in [1, 3] {
        let mut sim = backlog(&["", "false", "", "", ""], jobs, &[]);
        assert_eq!(
            (sim.finish(), sim.session.has_succeeded()),
            (StopReason::TasksNotDone, false)
        );
        assert_eq!(statuses(&sim), [Done, Failed, Done, Done, Done]);
    }
}

#[test]
fn without_the_verifier_shared_checks_need_a_claim_or_a_check_of_the_tasks_own() {
    let mut sim = backlog(&["", "test -e it", ""], 1, &["verifier=off"]);
    sim.turn = Box::new(|typed| {
        if typed.text.contains("thing 3") {
            claimed()
        } else {
            vec![shown(idle())]
        }
    });
    sim.finish();
    assert_eq!(statuses(&sim), [Failed, Done, Done]);
}

#[test]
fn a_verifiers_error_is_retried_with_a_back_off_and_within_a_bound() {
    for (errors, status) in [(3, Done), (4, Failed)] {
        let mut sim = backlog(&[""], 1, &[]);
        sim.verdicts = vec![(Ruling::Error, Some(Retry::AfterError)); errors].into();
        sim.finish();
        let gaps: Vec<_> = sim
            .verified_at
            .windows(2)
            .map(|pair| Period::between(pair[0], pair[1]))
            .collect();
        assert_eq!(
            (statuses(&sim), gaps),
            (vec![status], [20, 35, 65].map(Period::seconds).into())
        );
    }
}

#[test]
fn a_refused_commit_goes_back_to_the_agent_with_the_whole_task() {
    let mut sim = backlog(&[""], 1, &[]);
    sim.turn = Box::new(|_| claimed());
    sim.commits
        .push_back(ChoreResult::Committed(Approval::Refused {
            reason: "a hook said no".into(),
            output: "trailing space".into(),
        }));
    assert_eq!(
        (sim.finish(), sim.steps(), sim.verified_at.len()),
        (StopReason::TasksDone, vec![Kickstart, Prompt], 2)
    );
    assert!(
        sim.typed[1].text.contains("trailing space") && sim.typed[1].text.contains("Do thing 1")
    );
}

#[test]
fn a_task_that_keeps_asking_is_parked() {
    let mut sim = backlog(&["", ""], 1, &["decline_after=1m"]);
    sim.turn = Box::new(|typed| {
        if typed.text.contains("thing 2") {
            claimed()
        } else {
            vec![shown(dialog(Kind::Permission))]
        }
    });
    sim.finish();
    assert_eq!(
        (statuses(&sim), sim.steps()),
        (
            vec![Failed, Done],
            vec![Kickstart, Continue, Continue, Clear, Kickstart]
        )
    );
}

#[test]
fn one_jobs_dialog_or_limit_does_not_stop_another() {
    for obstacle in [dialog(Kind::Permission), limited()] {
        let mut sim = backlog(&["", "", "", ""], 2, &["max_duration=2h"]);
        sim.turn = Box::new(move |typed| {
            if typed.job == 0 {
                vec![shown(obstacle.clone())]
            } else {
                claimed()
            }
        });
        assert_eq!(
            (sim.finish(), statuses(&sim)),
            (StopReason::MaxDuration, vec![Open, Done, Done, Done])
        );
    }
}

#[test]
fn all_jobs_share_the_reserve() {
    let mut sim = backlog(&["", "", "", ""], 2, &["reserve=20%", "verifier=off"]);
    let reset = sim.now + Period::minutes(90);
    sim.turn = Box::new(move |typed| {
        [
            Vec::from_iter((typed.job == 0).then(|| quota("five_hour", 90.0, reset))),
            claimed(),
        ]
        .concat()
    });
    assert_eq!(sim.finish(), StopReason::TasksDone);
    let before_reset: Vec<_> = sim
        .typed
        .iter()
        .filter(|it| it.step == Kickstart)
        .map(|it| it.at < reset)
        .collect();
    assert_eq!(before_reset, [true, true, false, false]);
}

#[test]
fn at_the_deadline_a_finished_task_still_lands_and_an_unfinished_one_is_parked() {
    for (check, status) in [("", Done), ("false", Open)] {
        let mut sim = backlog(&[check, ""], 1, &["max_duration=1m"]);
        assert_eq!(
            (sim.finish(), statuses(&sim), sim.steps()),
            (StopReason::MaxDuration, vec![status, Open], vec![Kickstart])
        );
        assert_eq!(
            matches!(sim.chores.last(), Some(Chore::Park { .. })),
            status == Open
        );
    }
}

#[test]
fn a_stop_ends_every_job_and_parks_its_task() {
    let mut sim = backlog(&["", "", ""], 2, &[]);
    sim.play_until(|sim| sim.typed.len() == 2);
    sim.feed(
        0,
        Event::Stop {
            reason: StopReason::Requested,
        },
    );
    assert_eq!(
        (sim.finish(), statuses(&sim)),
        (StopReason::Requested, vec![Open; 3])
    );
    assert_eq!(
        sim.chores
            .iter()
            .filter(|it| matches!(it, Chore::Park { .. }))
            .count(),
        2
    );
}

#[test]
fn a_pause_holds_every_job() {
    let mut sim = backlog(&["", "", ""], 2, &[]);
    sim.play_until(|sim| sim.typed.len() == 2);
    sim.feed(0, Event::Pause {});
    sim.play_until(|sim| {
        sim.session
            .jobs
            .iter()
            .all(|job| job.machine.paused && job.machine.screen.is_free())
    });
    assert_eq!((sim.typed.len(), sim.verified_at.len()), (2, 0));
    sim.feed(0, Event::Resume {});
    assert_eq!(sim.finish(), StopReason::TasksDone);
}

#[test]
fn a_skipped_task_is_parked_when_its_turn_is_over_and_an_added_one_is_done() {
    let mut sim = backlog(&["", ""], 1, &[]);
    sim.play_until(|sim| !sim.typed.is_empty());
    assert!(matches!(
        sim.feed(0, Steering::Skip { id: "1".into() }),
        Some(Ok(_))
    ));
    assert!(matches!(
        sim.feed(
            0,
            Steering::Add {
                text: "One more".into()
            }
        ),
        Some(Ok(_))
    ));
    sim.finish();
    assert_eq!(statuses(&sim), [Skipped, Done, Done]);
    assert!(sim.typed[1].at > sim.typed[0].at + Period::minutes(4));
}

fn set(sim: &mut RunSim, assignment: &str) {
    let keys = sim.setup.settings.assign(assignment).unwrap();
    sim.feed(0, Event::Reconfigured { keys });
}

#[test]
fn tasks_begin_again_when_a_passed_deadline_is_moved_or_a_spent_budget_is_raised() {
    for (limit, raised) in [
        ("max_duration=1m", "max_duration=9h"),
        ("max_tokens=10", "max_tokens=1000"),
    ] {
        let mut sim = backlog(&["", ""], 1, &[limit]);
        sim.play_until(|sim| !sim.typed.is_empty());
        sim.session.budget.tokens = Some(10);
        sim.now = sim.now + Period::minutes(2);
        sim.feed(0, Event::Tick {});
        set(&mut sim, raised);
        assert_eq!(
            (sim.finish(), statuses(&sim)),
            (StopReason::TasksDone, vec![Done, Done])
        );
    }
}

#[test]
fn a_job_that_the_deadline_has_stopped_works_again_when_that_is_moved() {
    let mut sim = backlog(&["", "", ""], 2, &["max_duration=1m"]);
    let mut is_first = true;
    sim.turn = Box::new(move |typed| match typed.job {
        0 => vec![shown(working())],
        _ if std::mem::take(&mut is_first) => vec![shown(dialog(Kind::Permission))],
        _ => claimed(),
    });
    sim.play_until(|sim| {
        sim.chores
            .iter()
            .any(|chore| matches!(chore, Chore::Park { .. }))
    });
    set(&mut sim, "max_duration=9h");
    sim.play_until(|sim| statuses(sim)[1..] == [Done, Done]);
}

#[test]
fn a_paused_backlog_outlasts_its_deadline() {
    let mut sim = backlog(&["", ""], 1, &["max_duration=1h"]);
    sim.play_until(|sim| {
        sim.chores
            .iter()
            .any(|chore| matches!(chore, Chore::Commit { .. }))
    });
    sim.feed(0, Event::Pause {});
    sim.play_until(|sim| statuses(sim)[0] == Done);
    sim.now = sim.now + Period::minutes(120);
    sim.feed(0, Event::Tick {});
    assert!(!sim.session.has_stopped());
    sim.feed(0, Event::Resume {});
    assert_eq!(
        (sim.finish(), statuses(&sim)),
        (StopReason::MaxDuration, vec![Done, Open])
    );
}
