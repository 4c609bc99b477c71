//! Slow commands, run beside a job's loop. Each ends in some inputs for the session.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::link::{Mail, Work};
use crate::os::process::Cancel;
use crate::session::Input;

/// The machine and the session each number their own tickets.
#[derive(Clone, Copy, PartialEq)]
pub enum Ticket {
    AiCheck(u64),
    Chore(u64),
}

pub struct Workers {
    running: Vec<(Ticket, Cancel, JoinHandle<()>)>,
    postbox: Sender<Mail>,
    tree: Arc<Mutex<()>>,
}

impl Workers {
    pub fn new(postbox: Sender<Mail>) -> Self {
        Self {
            running: Vec::new(),
            postbox,
            tree: Arc::default(),
        }
    }

    /// If `work` panics, the session gets what `failure` makes of the cause, and so never waits for ever.
    pub fn start(
        &mut self,
        ticket: Ticket,
        work: impl FnOnce(&Cancel) -> anyhow::Result<Vec<Input>> + Send + 'static,
        failure: impl FnOnce(String) -> Input + Send + 'static,
    ) {
        self.running.retain(|(.., thread)| !thread.is_finished());
        let (cancel, postbox) = (Cancel::default(), self.postbox.clone());
        let handle = cancel.clone();
        // A job's chores share its tree, so a new one waits until a cancelled one has let go of that.
        let is_chore = |ticket: &Ticket| matches!(ticket, Ticket::Chore(_));
        let tree = is_chore(&ticket).then(|| Arc::clone(&self.tree));
        let thread = std::thread::spawn(move || {
            let _turn = tree.as_ref().map(|tree| tree.lock());
            let results = catch_unwind(AssertUnwindSafe(|| work(&cancel)))
                .unwrap_or_else(|_| Ok(vec![failure("codeman failed, which is a bug".into())]));
            if !cancel.is_cancelled() {
                // The job may have left.
                let _ = postbox.send(Mail::Work(Work::Results(results)));
            }
        });
        self.running.push((ticket, handle, thread));
    }

    pub fn cancel(&self, is_meant: impl Fn(Ticket) -> bool) {
        for (ticket, cancel, _) in &self.running {
            if is_meant(*ticket) {
                cancel.cancel();
            }
        }
    }
}

/// No command outlives the run. The runner bounds how long a cancelled one takes to end.
impl Drop for Workers {
    fn drop(&mut self) {
        self.cancel(|_| true);
        for (.., thread) in self.running.drain(..) {
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_input() {
        let (postbox, mail) = std::sync::mpsc::channel();
        let mut workers = Workers::new(postbox);
        workers.start(
            Ticket::Chore(1),
            |_| panic!("on purpose"),
            |_| Input::AgentEnded,
        );
        let Ok(Mail::Work(Work::Results(Ok(results)))) = mail.recv() else {
            panic!("no result");
        };
        assert_eq!(results, [Input::AgentEnded]);
    }
}
