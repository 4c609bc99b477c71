//! The user's notify command. It runs beside the loop, one event at a time, and cannot hold the loop up.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use schemars::JsonSchema;
use serde::Serialize;

use super::ai::Runner;
use super::ledger::Ledger;
use crate::machine::Attention;
use crate::os::process::{Cancel, Job};
use crate::text::one_line;
use crate::time::Timestamp;
use crate::verdict::{Verdict, name_of};

const MAX_WAITING: usize = 8;

/// What the notify command reads.
#[derive(Serialize, JsonSchema)]
pub struct Notification {
    /// `needs_person`, or at the end `stopped`, `interrupted` (by a signal) or `failed`.
    r#type: &'static str,
    /// As in the event of the same type.
    reason: Option<String>,
    message: String,
    run: String,
    target: String,
    dir: std::path::PathBuf,
    #[schemars(with = "String")]
    at: Timestamp,
    /// The file with an unknown screen.
    screen: Option<String>,
    /// The job's number, from 1.
    job: Option<usize>,
    /// The command or the question of an open dialog.
    asks: Option<String>,
    /// Its rows, in the order that `codeman answer` numbers them.
    choices: Vec<String>,
}

impl Notification {
    fn new(ledger: &Ledger, kind: &'static str, reason: Option<String>, message: String) -> Self {
        let record = &ledger.record;
        Self {
            r#type: kind,
            reason,
            message,
            run: record.id.clone(),
            target: record.target.clone(),
            dir: record.dir.clone(),
            at: Timestamp::now(),
            screen: None,
            job: None,
            asks: None,
            choices: Vec::new(),
        }
    }

    pub(super) fn needs_person(
        ledger: &Ledger,
        job: usize,
        reason: Attention,
        message: &str,
        screen: Option<String>,
    ) -> Self {
        let Verdict { asks, menu, .. } = ledger.record.session.jobs[job].machine.screen.clone();
        let choices = menu
            .into_iter()
            .flat_map(|menu| menu.rows)
            .map(|row| row.label)
            .collect();
        Self {
            screen,
            job: Some(job + 1),
            asks,
            choices,
            ..Self::new(
                ledger,
                "needs_person",
                Some(name_of(&reason)),
                message.into(),
            )
        }
    }

    /// `None` if there is no notify command.
    fn command(&self, ledger: &Ledger) -> Option<Job> {
        let settings = &ledger.setup.settings;
        let command = Some(settings.notify.trim()).filter(|command| !command.is_empty())?;
        let runner = Runner {
            settings,
            dir: &ledger.record.dir,
            run_id: None,
            cancel: &Cancel::default(),
        };
        let line = serde_json::to_string(self).ok()? + "\n";
        Some(
            runner
                .prepare(Job::shell(command))
                .stdin(line)
                .timeout(settings.notify_timeout)
                .keep_background(),
        )
    }
}

pub struct Notifier {
    worker: Option<(SyncSender<Job>, JoinHandle<()>)>,
    failures: Receiver<String>,
}

impl Notifier {
    pub fn new() -> Self {
        let (queue, commands) = sync_channel::<Job>(MAX_WAITING);
        let (complain, failures) = sync_channel(MAX_WAITING);
        let thread = std::thread::spawn(move || {
            for outcome in commands
                .iter()
                .map(|job| job.run())
                .filter(|outcome| !outcome.succeeded())
            {
                let _ = complain.try_send(one_line(
                    &format!(
                        "the notify command failed: {} {}",
                        outcome.end, outcome.output
                    ),
                    300,
                ));
            }
        });
        Self {
            worker: Some((queue, thread)),
            failures,
        }
    }

    /// If too many are waiting, the command is hanging. This one is then dropped, and the report still lists it.
    pub fn send(&self, ledger: &Ledger, notification: &Notification) {
        if let (Some((queue, _)), Some(command)) = (&self.worker, notification.command(ledger)) {
            let _ = queue.try_send(command);
        }
    }

    pub fn failures(&self) -> Vec<String> {
        self.failures.try_iter().collect()
    }

    /// Tells of the end, waits for the commands that are left, and returns their failures.
    pub fn finish(&mut self, ledger: &Ledger, error: Option<&anyhow::Error>) -> Vec<String> {
        let session = &ledger.record.session;
        let (kind, message) = match (error, session.ending()) {
            (Some(error), _) => ("failed", format!("{error:#}")),
            (None, Some(ending)) => ("stopped", ending),
            (None, None) => (
                "interrupted",
                "a signal ended codeman; the same command resumes the run".into(),
            ),
        };
        let notification = Notification::new(
            ledger,
            kind,
            session.stop_reason().as_ref().map(name_of),
            message,
        );
        if let Some((queue, thread)) = self.worker.take() {
            if let Some(command) = notification.command(ledger) {
                let _ = queue.send(command);
            }
            drop(queue);
            let _ = thread.join();
        }
        self.failures()
    }
}
