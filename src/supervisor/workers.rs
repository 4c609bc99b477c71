//! Slow commands, run beside a job's loop. Each ends in some inputs for the session.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use crate::os::process::Cancel;
use crate::session::Input;
use crate::time::Period;

/// The machine, the goal and the backlog each number their own tickets.
#[derive(Clone, Copy, PartialEq)]
pub enum Ticket {
    AiCheck(u64),
    Examination(u64),
    Chore(u64),
}

pub struct Workers {
    running: Vec<(Ticket, Cancel, JoinHandle<()>)>,
    sender: Sender<Vec<Input>>,
    results: Receiver<Vec<Input>>,
}

impl Workers {
    pub fn new() -> Self {
        let (sender, results) = channel();
        Self {
            running: Vec::new(),
            sender,
            results,
        }
    }

    pub fn start(
        &mut self,
        ticket: Ticket,
        work: impl FnOnce(&Cancel) -> Vec<Input> + Send + 'static,
    ) {
        self.running.retain(|(.., thread)| !thread.is_finished());
        let (cancel, sender) = (Cancel::default(), self.sender.clone());
        let handle = cancel.clone();
        let thread = std::thread::spawn(move || {
            let result = work(&cancel);
            if !cancel.is_cancelled() {
                let _ = sender.send(result);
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

    /// The loop's one sleep.
    pub fn wait(&self, at_most: Period) -> Option<Vec<Input>> {
        self.results.recv_timeout(at_most.into()).ok()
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
