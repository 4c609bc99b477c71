//! The stages of a run: its tasks, or else its cycles and the work after the last one.

use std::collections::HashMap;
use std::path::Path;

use crate::detect::without_promise;
use crate::machine::StopReason;
use crate::policy::backlog::{TaskRow, TaskStatus};
use crate::policy::goal::Ruling;
use crate::report::changes::{Changes, RunRepository, for_shell};
use crate::report::morning::{Stage, StageResult, worth_showing};
use crate::report::overview::Run;
use crate::report::status::{Health, RunStatus, Spending};
use crate::report::{failure, to_do};
use crate::session::history::PastWork;
use crate::time::Period;

/// The work tree at one moment of a run.
#[derive(Clone, Default)]
pub struct TreeAtMoment {
    /// A checkpoint, or any other commit or tree that holds the files.
    pub files: Option<String>,
    pub head: Option<String>,
}

impl TreeAtMoment {
    fn changes_until(&self, later: &Self, repository: &RunRepository) -> Option<Changes> {
        let mut changes = repository.changes(self.files.as_ref()?, later.files.as_ref()?)?;
        if let Some(head) = &later.head
            && later.head != self.head
        {
            changes.commits = repository
                .commits(self.head.as_deref(), head)
                .unwrap_or_default();
        }
        Some(changes)
    }
}

/// Adds the work of one more attempt to a stage.
fn add_work(stage: &mut Stage, work: &PastWork) {
    let Spending { tokens, cost } = &mut stage.spent;
    if work.spent.tokens > 0 {
        *tokens = Some(tokens.unwrap_or(0).saturating_add(work.spent.tokens));
    }
    if work.spent.cost > 0.0 {
        *cost = Some(cost.unwrap_or(0.0) + work.spent.cost);
    }
    stage.agent = Some(work.agent.clone()).filter(|name| !name.is_empty());
    stage.last_words = work.last_words.as_deref().and_then(without_promise);
}

impl Run {
    /// git is asked about `most` of the stages.
    pub(super) fn cycle_stages(
        &self,
        status: &RunStatus,
        end: &TreeAtMoment,
        repository: Option<&RunRepository>,
        most: usize,
    ) -> Vec<Stage> {
        let (record, history) = (&self.record, &self.record.history);
        // A long run has forgotten its first cycles, and with them where the oldest known one began.
        // The numbers of the cycles cannot tell, since an abandoned cycle uses one up.
        let is_whole = history.cycles.len() >= status.cycles as usize;
        let mut moments = vec![TreeAtMoment {
            files: if is_whole {
                record.first_checkpoint.clone()
            } else {
                None
            },
            head: record.first_head.clone(),
        }];
        let (mut stages, mut began) = (Vec::new(), is_whole.then_some(history.started_at));
        for cycle in &history.cycles {
            let mut stage = Stage {
                title: format!("Cycle {}", cycle.cycle),
                ended_at: Some(cycle.ended_at),
                duration: Some(
                    began.map_or(cycle.duration, |at| Period::between(at, cycle.ended_at)),
                ),
                checkpoint: cycle.checkpoint.clone(),
                ..Stage::default()
            };
            add_work(&mut stage, &cycle.work);
            stages.push(stage);
            moments.push(TreeAtMoment {
                files: cycle.checkpoint.clone(),
                head: cycle.head.clone(),
            });
            began = Some(cycle.ended_at);
        }
        let mut last = self.last_stage(status);
        last.duration = began.map(|at| Period::between(at, status.updated_at));
        stages.push(last);
        moments.push(end.clone());

        for at in worth_showing(&stages, most + 1) {
            stages[at].changes = repository
                .and_then(|repository| moments[at].changes_until(&moments[at + 1], repository));
        }
        // A run that stops at the end of a cycle has done nothing after it.
        let is_empty = |last: &mut Stage| {
            let has_changes = last
                .changes
                .as_ref()
                .is_some_and(|changes| changes.files > 0 || !changes.commits.is_empty());
            let is_instant = last
                .duration
                .is_none_or(|length| length < Period::seconds(5));
            !history.cycles.is_empty()
                && !has_changes
                && last.failure.is_none()
                && last.spent.tokens.is_none()
                && is_instant
        };
        stages.pop_if(is_empty);
        stages
    }

    fn last_stage(&self, status: &RunStatus) -> Stage {
        let (history, job) = (&self.record.history, self.record.session.first());
        let verdict = job.work.as_ref().and_then(|work| work.verdicts.last());
        let failure = verdict
            .map(|verdict| &verdict.judgement)
            .filter(|judgement| judgement.verdict != Ruling::Pass);
        // A deadline or a cap ends a run well, but does not finish its work.
        let is_done = matches!(
            status.stop_reason,
            Some(StopReason::DoneSignal | StopReason::GoalMet)
        );
        let mut stage = Stage {
            title: match history.cycles.last() {
                Some(cycle) => format!("After cycle {}", cycle.cycle),
                None => "The work".into(),
            },
            result: match status.health {
                Health::Finished if is_done => StageResult::Done,
                Health::GaveUp => StageResult::Failed,
                Health::Finished | Health::Dead => StageResult::Unfinished,
                _ => StageResult::Running,
            },
            flags: job
                .work
                .iter()
                .flat_map(|work| work.evidence.flags.clone())
                .collect(),
            failure: failure.map(|judgement| judgement.details.clone()),
            ended_at: (!self.is_going()).then_some(status.updated_at),
            checkpoint: self.record.last_checkpoint.clone(),
            ..Stage::default()
        };
        add_work(&mut stage, &history.unbooked_work(job));
        stage
    }

    pub(super) fn task_stages(
        &self,
        status: &RunStatus,
        repository: Option<&RunRepository>,
        most: usize,
    ) -> Vec<Stage> {
        let rows = self.task_rows();
        let mut stages: Vec<_> = rows
            .iter()
            .map(|row| self.task_stage(row, status))
            .collect();
        let places: HashMap<_, _> = rows
            .iter()
            .enumerate()
            .map(|(at, row)| (&row.task.id, at))
            .collect();
        for (job, history) in self.record.session.jobs.iter().zip(self.record.histories()) {
            for attempt in &history.tasks {
                if let Some(at) = places.get(&attempt.id) {
                    add_work(&mut stages[*at], &attempt.work);
                }
            }
            if let Some(at) = self.task_of(job).and_then(|task| places.get(&task.id)) {
                add_work(&mut stages[*at], &history.unbooked_work(job));
            }
        }
        let task_file = self.task_list().and_then(|list| list.source.as_deref());
        for at in worth_showing(&stages, most) {
            stages[at].changes =
                repository.and_then(|repository| task_changes(&rows[at], task_file, repository));
        }
        stages
    }

    fn task_stage(&self, TaskRow { task, record, .. }: &TaskRow, status: &RunStatus) -> Stage {
        let is_running = record.status == TaskStatus::Running;
        let ended_at = if is_running { None } else { record.ended };
        let until = ended_at.or(is_running.then_some(status.updated_at));
        let result = match record.status {
            TaskStatus::Done => StageResult::Done,
            TaskStatus::Held => StageResult::Held,
            TaskStatus::Asked => StageResult::Asked,
            TaskStatus::Failed => StageResult::Failed,
            TaskStatus::Skipped => StageResult::Skipped,
            TaskStatus::Open => StageResult::Open,
            TaskStatus::Running if self.is_going() => StageResult::Running,
            TaskStatus::Running => StageResult::Unfinished,
        };
        let (question, output) = match result {
            StageResult::Asked => (record.output.clone(), None),
            _ => (None, record.output.clone()),
        };
        let checks = match self.task_list() {
            Some(list) if record.is_known_to_pass_checks() => list.checks_of(task),
            _ => Vec::new(),
        };
        Stage {
            task: Some(task.id.clone()),
            title: task.title.clone(),
            result,
            reason: record.reason.as_deref().map(failure::in_words),
            failure: output,
            question,
            checks,
            verdict: record.verdict.clone(),
            note: record.note.clone(),
            decisions: to_do::decisions(status, &task.id, result),
            flags: record.flags.clone(),
            branch: record.branch.clone(),
            job: record.job.map(|index| index + 1),
            ended_at,
            duration: record
                .started
                .zip(until)
                .map(|(from, to)| Period::between(from, to)),
            ..Stage::default()
        }
    }
}

/// Those of the commits that landed, or else those on the task's parked branch.
fn task_changes(
    TaskRow { record, .. }: &TaskRow,
    task_file: Option<&Path>,
    repository: &RunRepository,
) -> Option<Changes> {
    if let (Some(first), Some(last)) = (record.commits.first(), record.commits.last()) {
        let hash = |line: &str| line.split(' ').next().unwrap_or_default().to_owned();
        let mut changes = repository
            .changes_without_marks(&format!("{}~", hash(first)), &hash(last), task_file)
            .unwrap_or_default();
        changes.commits.clone_from(&record.commits);
        return Some(changes);
    }
    let branch = record.branch.as_ref()?;
    // With `--branches` a task stands on those that it depends on, whose work is not its own.
    let fork = repository.fork_point(branch)?;
    let base = record.base.as_ref().unwrap_or(&fork);
    let mut changes = repository.changes_without_marks(base, branch, task_file)?;
    changes.commits = repository.commits(Some(base), branch)?;
    if *base == fork {
        changes.show = format!("{} diff HEAD...{}", repository.typed_git, for_shell(branch));
    }
    Some(changes)
}
