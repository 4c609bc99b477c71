//! The user's `on_task` command. It runs beside the night, for one task at a time, and its failure stops nothing.

use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use schemars::JsonSchema;
use serde::Serialize;

use super::ai::Runner;
use super::ledger::Ledger;
use super::printer::Printer;
use crate::os::process::{Cancel, Job};
use crate::policy::backlog::{TaskRow, TaskStatus};
use crate::policy::goal::Flag;
use crate::session::Setup;
use crate::store::record::Record;
use crate::text::one_line;

/// What the command reads.
#[derive(Serialize, JsonSchema)]
pub struct EndedTask<'a> {
    id: &'a str,
    title: &'a str,
    status: TaskStatus,
    /// Null for a task that has landed on the user's branch, or has left nothing.
    branch: Option<&'a str>,
    flags: &'a [Flag],
    /// The evidence, in Markdown.
    summary: String,
}

/// No line is dropped, and there is at most one for each attempt at a task.
pub struct OnTask(Option<(Sender<Call>, JoinHandle<()>)>);

/// The task's id, and the command that tells of it.
type Call = (String, Job);

impl OnTask {
    pub fn new(printer: Printer) -> Self {
        let (queue, commands) = channel::<Call>();
        let thread = std::thread::spawn(move || {
            for (id, command) in commands {
                if let Some(failure) = run_for(&id, &command) {
                    printer.note(failure);
                }
            }
        });
        Self(Some((queue, thread)))
    }

    pub fn tell(&self, ledger: &Ledger, id: &str) {
        if let (Some((queue, _)), Some(command)) =
            (&self.0, command_for(&ledger.setup, &ledger.record, id))
        {
            let _ = queue.send((id.into(), command));
        }
    }
}

/// The user's command with its input, if there is one.
pub fn command_for(setup: &Setup, record: &Record, id: &str) -> Option<Job> {
    let (settings, list) = (&setup.settings, setup.tasks.as_ref()?);
    let command = Some(settings.on_task.trim()).filter(|command| !command.is_empty())?;
    let backlog = record.session.backlog.as_ref()?;
    let (place, status) = backlog.find(list, id).ok()?;
    let row = TaskRow {
        task: backlog.task(list, place)?,
        is_in_run: true,
        record: backlog.record_of(place)?.clone(),
    };
    let ended = EndedTask {
        id,
        title: &row.task.title,
        status,
        branch: row.record.branch.as_deref(),
        flags: &row.record.flags,
        summary: row.in_markdown(list),
    };
    let runner = Runner {
        settings,
        dir: &record.dir,
        run_id: None,
        cancel: &Cancel::default(),
    };
    let line = serde_json::to_string(&ended).ok()? + "\n";
    let job = runner.prepare(Job::shell(command)).stdin(line);
    Some(job.timeout(settings.on_task_timeout))
}

/// Returns what went wrong, if anything did.
pub fn run_for(id: &str, command: &Job) -> Option<String> {
    let outcome = command.run();
    let said = one_line(&outcome.output, 300);
    (!outcome.succeeded()).then(|| format!("on_task {} for task {id}: {said}", outcome.end))
}

/// The run ends only when each task has been told of.
impl Drop for OnTask {
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.0.take() {
            drop(queue);
            let _ = thread.join();
        }
    }
}
