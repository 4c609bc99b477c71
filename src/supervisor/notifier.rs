//! The user's notify command. It runs beside the loop, one event at a time, and cannot hold the loop up.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use schemars::JsonSchema;
use serde::Serialize;

use super::Ledger;
use crate::machine::Attention;
use crate::os::process::{Cancel, Job};
use crate::supervisor::ai::Runner;
use crate::text::one_line;
use crate::time::Timestamp;
use crate::verdict::name_of;

const BACKLOG: usize = 8;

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
}

pub struct Notifier {
    queue: SyncSender<Job>,
    failures: Receiver<String>,
    thread: JoinHandle<()>,
}

impl Notifier {
    pub fn new() -> Self {
        let ((queue, jobs), (complain, failures)) =
            (sync_channel::<Job>(BACKLOG), sync_channel(BACKLOG));
        let thread = std::thread::spawn(move || {
            for outcome in jobs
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
            queue,
            failures,
            thread,
        }
    }

    pub fn call_person(
        &self,
        ledger: &Ledger,
        reason: Attention,
        message: &str,
        screen: Option<String>,
    ) {
        // With the backlog full the command hangs, and the report still lists the call.
        let job = job(
            ledger,
            "needs_person",
            Some(name_of(&reason)),
            message.into(),
            screen,
        );
        job.into_iter()
            .for_each(|job| drop(self.queue.try_send(job)));
    }

    pub fn failure(&self) -> Option<String> {
        self.failures.try_recv().ok()
    }

    /// Tells of the end, waits for the backlog, and returns the failures.
    pub fn finish(
        self,
        ledger: &Ledger,
        error: Option<&anyhow::Error>,
    ) -> impl Iterator<Item = String> + use<> {
        let session = &ledger.record.session;
        let (kind, message) = match (error, session.ending()) {
            (Some(error), _) => ("failed", format!("{error:#}")),
            (None, Some(ending)) => ("stopped", ending),
            (None, None) => (
                "interrupted",
                "a signal ended codeman; the same command resumes the run".into(),
            ),
        };
        let job = job(
            ledger,
            kind,
            session.machine.stop_reason.as_ref().map(name_of),
            message,
            None,
        );
        job.into_iter().for_each(|job| drop(self.queue.send(job)));
        drop(self.queue);
        let _ = self.thread.join();
        self.failures.into_iter()
    }
}

fn job(
    ledger: &Ledger,
    kind: &'static str,
    reason: Option<String>,
    message: String,
    screen: Option<String>,
) -> Option<Job> {
    let (settings, record) = (&ledger.setup.settings, &ledger.record);
    let command = Some(settings.notify.trim()).filter(|command| !command.is_empty())?;
    let (run, target, dir) = (record.id.clone(), record.target.clone(), record.dir.clone());
    let notification = Notification {
        r#type: kind,
        reason,
        message,
        run,
        target,
        dir,
        at: Timestamp::now(),
        screen,
    };
    let job = Runner {
        settings,
        dir: &record.dir,
        run_id: None,
        cancel: &Cancel::default(),
    }
    .prepare(Job::shell(command));
    Some(
        job.stdin(serde_json::to_string(&notification).ok()? + "\n")
            .timeout(settings.notify_timeout)
            .keep_background(),
    )
}
