//! `ctl accept`, `ctl reject` and `ctl retry`. The git work is done here, as a person's own would be, and then the run
//! is told: through its inbox while it lives, and afterwards in its record.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::chores::ChoreRunner;
use super::ledger::chore_runner;
use super::on_task;
use crate::os::files;
use crate::policy::backlog::{Steering, Task, TaskList, TaskStatus};
use crate::report::overview::Run;
use crate::store::inbox::{Message, Reply};
use crate::store::journal_file::newest_setup;
use crate::store::task_memory::MemoryFile;

/// For another decision to be made, or for a run that has ended to let go of its folder.
const PATIENCE: Duration = Duration::from_secs(60);

pub enum Decision {
    Accept,
    Reject,
    Retry,
}

pub fn decide(run: &Run, decision: Decision, id: &str, note: Option<String>) -> Result<Reply> {
    let Some(list) = run.task_list() else {
        return Ok(Err(
            "this run has no tasks; `codeman run --tasks FILE` starts one that has".into(),
        ));
    };
    if run.dir.is_past() && !matches!(decision, Decision::Reject) {
        return Ok(Err(
            "a newer run has taken this one's tasks over; leave out --run".into(),
        ));
    }
    let lock = files::lock(&run.dir.path.join("deciding"), PATIENCE)?;
    let _lock = lock.context("another decision about this run is being carried out")?;
    let steering = match decision {
        Decision::Retry => Ok(Steering::Retry {
            id: id.into(),
            note,
        }),
        Decision::Accept => accept(run, list, id),
        Decision::Reject => reject(run, list, id, note),
    };
    match steering {
        Ok(steering @ Steering::Accepted { .. }) => match tell_run(run, list, steering)? {
            Ok(reply) => Ok(Ok(reply + &tell_on_task(run, id)?)),
            refusal => Ok(refusal),
        },
        Ok(steering) => tell_run(run, list, steering),
        Err(error) => Ok(Err(format!("nothing has changed, because {error:#}"))),
    }
}

/// An accepted task has ended anew. Returns a line on the command's failure, or nothing.
fn tell_on_task(run: &Run, id: &str) -> Result<String> {
    let setup = newest_setup(&run.dir.journal())?;
    let record = run.dir.load()?.context("the run is gone")?;
    let command = on_task::command_for(&setup, &record, id);
    let failure = command.and_then(|command| on_task::run_for(id, &command));
    Ok(failure
        .map(|failure| format!("; {failure}"))
        .unwrap_or_default())
}

fn accept(run: &Run, list: &TaskList, id: &str) -> Result<Steering> {
    let backlog = run
        .dir
        .load()?
        .and_then(|record| record.session.backlog)
        .unwrap_or_default();
    let place = backlog
        .find_with(list, id, TaskStatus::Held)
        .map_err(anyhow::Error::msg)?;
    let (task, record) = backlog
        .task(list, place)
        .zip(backlog.record_of(place))
        .context("it is gone")?;
    let commits = runner_for(run, list, task)?.accept(task, record, &list.checks_of(task))?;
    Ok(Steering::Accepted {
        id: id.into(),
        commits,
    })
}

fn reject(run: &Run, list: &TaskList, id: &str, note: Option<String>) -> Result<Steering> {
    let backlog = run
        .dir
        .load()?
        .and_then(|record| record.session.backlog)
        .unwrap_or_default();
    // What is held, or stays on its branch, has nothing on the user's to take out.
    if backlog.find_with(list, id, TaskStatus::Held).is_err() {
        let place = backlog
            .find_with(list, id, TaskStatus::Done)
            .map_err(anyhow::Error::msg)?;
        let (task, record) = backlog
            .task(list, place)
            .zip(backlog.record_of(place))
            .context("it is gone")?;
        if !backlog.keeps_branches {
            runner_for(run, list, task)?.reject(task, record, note.as_deref())?;
        }
    }
    Ok(Steering::Rejected {
        id: id.into(),
        note,
    })
}

/// A runner with the run's settings, that knows only this task, and so leaves every other mark as it is.
fn runner_for(run: &Run, list: &TaskList, task: &Task) -> Result<ChoreRunner> {
    let mut setup = newest_setup(&run.dir.journal())?;
    setup.tasks = Some(list.narrowed_to(task));
    let runner = chore_runner(&run.dir, &run.record, &setup).context("the run has no tasks")?;
    // A live run may need the project at any moment.
    let is_project_free = !Run::all()?
        .0
        .iter()
        .any(|other| other.alive && other.record.dir == run.record.dir);
    Ok(ChoreRunner {
        jobs: if is_project_free { 1 } else { 2 },
        setup: Arc::new(setup),
        ..runner
    })
}

fn tell_run(run: &Run, list: &TaskList, steering: Steering) -> Result<Reply> {
    let has_finished = run.dir.load()?.is_none_or(|record| record.has_finished());
    if run.dir.is_alive() && !has_finished {
        let reply = run.dir.inbox().ask(&Message::Steer(steering.clone()))?;
        if reply != Ok(String::new()) {
            return Ok(reply);
        }
    }
    let lock = files::lock(&run.dir.path.join("lock"), PATIENCE)?;
    let _lock = lock.context("the run is still ending; try again")?;
    let mut record = run.dir.load()?.context("the run is gone")?;
    let reply = record.session.decide(list, &steering);
    if let (Ok(_), Some(backlog)) = (&reply, &record.session.backlog) {
        run.dir.save(&record)?;
        MemoryFile::of_project(&record.dir)?.update(backlog, list)?;
    }
    Ok(reply)
}
