//! Passing a person's orders about tasks to the backlog, or to the job that has the task.

use super::SessionStep;
use crate::machine::StopReason;
use crate::policy::backlog::{BacklogEnd, Steering, TaskList, TaskStatus};
use crate::policy::work::{Ending, Stage};
use crate::session::Session;

type Reply = Result<String, String>;

impl Session {
    /// Takes a person's decision about a task that has ended, also when the run has.
    pub fn decide(&mut self, list: &TaskList, decision: &Steering) -> Reply {
        let backlog = self.backlog.as_mut().ok_or("this run has no tasks")?;
        let reply = match decision {
            Steering::Retry { id, note } => backlog.retry(list, id.trim(), note.as_deref()),
            Steering::Accepted { id, commits } => backlog.on_accepted(list, id, commits),
            Steering::Rejected { id, note } => backlog.on_rejected(list, id, note.as_deref()),
            Steering::Add { .. } | Steering::Skip { .. } => Err("there is no live run".into()),
        }?;
        if backlog.end.is_some() {
            let is_done = *backlog.end.insert(backlog.outcome(list)) == BacklogEnd::AllDone;
            if is_done {
                self.ended = Some(StopReason::TasksDone);
            } else if self.ended == Some(StopReason::TasksDone) {
                self.ended = Some(StopReason::TasksNotDone);
            }
        }
        Ok(reply)
    }
}

impl SessionStep<'_> {
    pub(super) fn steer(&mut self, steering: &Steering) -> Reply {
        let is_stopping = self.reason_to_begin_nothing().is_some();
        let (Some(backlog), Some(list)) = (&mut self.session.backlog, &self.setup.tasks) else {
            return Err(
                "this run has no tasks; `codeman run --tasks FILE` starts one that has".into(),
            );
        };
        match steering {
            Steering::Retry { .. } | Steering::Accepted { .. } | Steering::Rejected { .. } => {
                self.session.decide(list, steering)
            }
            _ if backlog.is_ending() => Err("the run is ending".into()),
            Steering::Skip { id } => match backlog.find(list, id.trim())? {
                (place, TaskStatus::Open) => {
                    let news = backlog.on_task_ended(list, place, &Ending::Skipped, "", self.now);
                    self.effects.events.extend(news);
                    Ok(format!("skipped task {id}"))
                }
                (place, TaskStatus::Running) => self.withdraw(place, id),
                (_, TaskStatus::Failed) => Err(format!("task {id} has failed already")),
                (_, status) => Err(format!("task {id} is {status} already")),
            },
            _ if is_stopping => Err("the run is stopping, and begins no more tasks".into()),
            Steering::Add { text } => backlog.add(list, text.trim()),
        }
    }

    fn withdraw(&mut self, place: usize, id: &str) -> Reply {
        self.wake_all_jobs();
        let works = self.session.jobs.iter_mut();
        let work = works
            .filter_map(|job| job.work.as_mut())
            .find(|work| work.running_place() == Some(place))
            .ok_or_else(|| format!("no job has task {id}"))?;
        work.task.get_or_insert_default().is_withdrawn = true;
        Ok(if matches!(work.stage, Stage::Land(_)) {
            format!(
                "task {id} is verified and about to be committed; it is skipped only if that fails"
            )
        } else {
            format!(
                "task {id} is skipped at its agent's next free prompt, and its work is saved on a branch"
            )
        })
    }
}
