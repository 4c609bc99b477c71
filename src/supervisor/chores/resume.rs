//! Looking at the repository afresh when codeman starts where a run was cut off. What has happened since is the
//! person's, and is never taken for a task's work.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};

use super::context::{ChoreContext, ChoreRunner, full_name, listed};
use super::memo::Memo;
use crate::os::git::undo_swap;
use crate::policy::backlog::{Task, TaskStatus};
use crate::policy::work::{Ending, Stage, TaskAt};
use crate::session::Session;
use crate::store::runs::RunDir;
use crate::store::task_list;
use crate::time::Timestamp;

/// The last sign of life may be a second old, and the agent takes a moment to end with codeman.
const DYING: Duration = Duration::from_millis(2500);

/// Brings the session into line with the repository, or refuses and names the cure.
pub fn look_afresh(runner: &ChoreRunner, session: &mut Session) -> Result<()> {
    context_of(runner, 0)?.ensure_list_is_unedited(session)?;
    for job in 0..session.jobs.len() {
        let mut context = context_of(runner, job)?;
        context.adopt_branchless_work(session, job)?;
        let (Some(task), Some(work)) = (task_of(runner, session, job), &mut session.jobs[job].work)
        else {
            continue;
        };
        if context.worktree_job.is_none() {
            if !context.is_tasks_tree(&task.start.branch)? {
                // The person has taken their tree back, so the task begins again when that is free.
                if work.stage.needs_agent() {
                    work.enter(Stage::Park(Ending::Interrupted));
                }
                continue;
            }
            context.ensure_nobody_has_worked_on(&task)?;
        }
        // Not before, since the files that this writes would look like the person's work.
        undo_swap(context.git.dir())?;
        // An agent in tmux may have gone on, but ours died at rest, and only the gates have written since.
        let is_at_gates = matches!(work.stage, Stage::Check | Stage::Verify);
        // A run that was stored in version 1 has no candidate to go back to.
        if runner.setup.host.owns_agent && is_at_gates && !task.candidate.is_empty() {
            context.put_back(&task)?;
        }
    }
    Ok(())
}

/// Parks the task with which an abandoned run still holds the project, so that a new run finds the user's branch.
pub fn give_back_project(runner: &ChoreRunner, session: &Session) -> Result<()> {
    let mut context = context_of(runner, 0)?;
    let Some(task) = task_of(runner, session, 0) else {
        return Ok(());
    };
    if context.worktree_job.is_some() || !context.is_on(&task.start.branch)? {
        return Ok(());
    }
    context.ensure_nobody_has_worked_on(&task)?;
    undo_swap(context.git.dir())?;
    // An edit to the list is the usual reason to start anew, and must stay.
    let edited = match &context.list.source {
        Some(source) if context.is_new(source) && source.is_file() => {
            Some((source, std::fs::read(source)?))
        }
        _ => None,
    };
    context.park(&task, &Ending::Interrupted)?;
    edited.map_or(Ok(()), |(source, bytes)| {
        crate::os::files::replace(source, &bytes)
    })
}

fn context_of(runner: &ChoreRunner, job: usize) -> Result<ChoreContext<'_>> {
    std::fs::create_dir_all(runner.run_dir.join("chores"))?;
    let memo = Memo::blank(runner.run_dir.join("chores/start.json"));
    ChoreContext::of_job(runner, Some(job), memo, format!("{}/start", runner.run_id))
}

/// The job's task, once that has its branch.
fn task_of(runner: &ChoreRunner, session: &Session, job: usize) -> Option<TaskAt> {
    let work = session.jobs[job].work.as_ref()?;
    let task = work.task_at(session.backlog.as_ref()?, runner.setup.tasks.as_ref()?)?;
    (!task.start.branch.is_empty() && !work.stage.has_ended()).then_some(task)
}

impl ChoreContext<'_> {
    /// When the last run here had surely ended, if that is known.
    fn end_of_run(&self) -> Option<SystemTime> {
        let path = self.runner.run_dir.clone();
        Some(RunDir { path }.last_sign_of_life()? + DYING)
    }

    fn is_new(&self, path: &std::path::Path) -> bool {
        let written = path.symlink_metadata().and_then(|file| file.modified());
        written
            .ok()
            .zip(self.end_of_run())
            .is_some_and(|(written, end)| written > end)
    }

    fn ensure_nobody_has_worked_on(&self, task: &TaskAt) -> Result<()> {
        let (Some(end), true) = (self.end_of_run(), self.runner.setup.host.owns_agent) else {
            return Ok(());
        };
        let (branch, target) = (&task.start.branch, &self.runner.branch);
        let since = format!("--since={}", Timestamp::try_from(end)?.as_second() + 1);
        let range = format!("{}..HEAD", full_name(target));
        let commits = self.git.text(&[
            "rev-list",
            "--abbrev-commit",
            "--reverse",
            &since,
            &range,
            "--",
        ])?;
        ensure!(
            commits.is_empty(),
            "you have committed on {branch}, which the last run left checked out for task {}; run \
             `git switch {target} && git cherry-pick {}`, and the task begins again",
            task.id,
            commits.replace('\n', " ")
        );
        let source = self.versioned_source()?.map(PathBuf::from);
        let mut changed = self.git.changed_files(&[])?;
        changed.retain(|name| self.is_new(&self.git.dir().join(name)));
        changed.retain(|name| {
            source
                .as_ref()
                .is_none_or(|source| !PathBuf::from(name).starts_with(source))
        });
        ensure!(
            changed.is_empty(),
            "you have changed files on {branch}, which the last run left checked out for task {}: {}; \
             put them aside with `git stash -u -- FILE…`",
            task.id,
            listed(&changed)
        );
        Ok(())
    }

    fn ensure_list_is_unedited(&self, session: &Session) -> Result<()> {
        let (Some(source), Some(backlog)) = (&self.list.source, &session.backlog) else {
            return Ok(());
        };
        // An agent's edits and ticks are from before the end, and change nothing.
        let done_folder = source.join("done");
        let inside = source.read_dir().into_iter().flatten().flatten();
        let mut paths = inside
            .map(|entry| entry.path())
            .chain([source.clone(), done_folder]);
        if !paths.any(|path| self.is_new(&path)) {
            return Ok(());
        }
        // A list that is never marked still has the tasks that the run has finished.
        let is_done = |status| status == TaskStatus::Done && self.list.format.can_be_marked();
        let to_do = |task: &Task| (task.key.clone(), task.goal.clone());
        let rows = backlog.rows(self.list);
        let frozen = rows.iter().take(self.list.tasks.len());
        // A task that was landing may be marked or not.
        let is_running = |key: &str| {
            let mut jobs = session.jobs.iter().filter_map(|job| job.work.as_ref());
            jobs.any(|work| {
                let task = work
                    .running_place()
                    .and_then(|place| self.list.tasks.get(place));
                matches!(work.stage, Stage::Land(_)) && task.is_some_and(|task| task.key == key)
            })
        };
        let frozen = frozen.filter(|row| !is_done(row.record.status) && !is_running(&row.task.key));
        let present = task_list::read(source)?.tasks;
        let present = present
            .iter()
            .filter(|task| !is_done(task.status) && !is_running(&task.key));
        ensure!(
            frozen.map(|row| to_do(row.task)).eq(present.map(to_do)),
            "the tasks in {} have changed since the last run was cut off; --fresh starts anew with them, \
             and keeps that run's work on its branches",
            source.display()
        );
        Ok(())
    }

    /// A run that was stored in version 1 had no branch for a task, and one for each worktree.
    fn adopt_branchless_work(&mut self, session: &mut Session, job: usize) -> Result<()> {
        let own_branch = format!("codeman/{}/job-{}", self.runner.run_id, job + 1);
        if let Some(tip) = self.project.resolve(&full_name(&own_branch))?
            && self.git.dir().exists()
        {
            self.keep(&tip)?;
            self.go_home(&self.git.hash("HEAD")?)?;
            self.drop_branch_at(&own_branch, &tip)?;
        }
        let Some(work) = &mut session.jobs[job].work else {
            return Ok(());
        };
        let task = work.running_place().zip(session.backlog.as_ref());
        let task = task.and_then(|(place, backlog)| backlog.task(self.list, place));
        if let (Some(task), Some(state)) = (task, &mut work.task)
            && state.start.branch.is_empty()
            && !state.start.commit.is_empty()
        {
            state.start.branch = self.new_branch_name(&format!("{} {}", task.id, task.title))?;
            state.start.has_edited_list =
                state.start.files != self.git.tree_of(&state.start.commit)?;
            if self.worktree_job.is_some() || self.is_on(&self.runner.branch)? {
                self.stand_at(&state.start.branch, &self.git.hash("HEAD")?)?;
            }
        }
        Ok(())
    }
}
