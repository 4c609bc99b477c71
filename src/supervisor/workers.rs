//! Slow commands, run beside the loop.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use crate::os::process::Cancel;
use crate::session::Input;
use crate::time::Period;

/// The two machines number their tickets apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Check(u64),
    Goal(u64),
}

pub struct Workers {
    running: Vec<(Task, Cancel, JoinHandle<()>)>,
    sender: Sender<Input>,
    results: Receiver<Input>,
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

    pub fn start(&mut self, task: Task, work: impl FnOnce(&Cancel) -> Input + Send + 'static) {
        self.running.retain(|(.., thread)| !thread.is_finished());
        let (cancel, sender) = (Cancel::default(), self.sender.clone());
        let handle = cancel.clone();
        let thread = std::thread::spawn(move || {
            let result = work(&cancel);
            if !cancel.is_cancelled() {
                let _ = sender.send(result);
            }
        });
        self.running.push((task, handle, thread));
    }

    pub fn cancel(&self, task: Task) {
        self.running
            .iter()
            .filter(|(running, ..)| *running == task)
            .for_each(|(_, cancel, _)| cancel.cancel());
    }

    /// The supervisor's one sleep.
    pub fn wait(&self, at_most: Period) -> Option<Input> {
        self.results.recv_timeout(at_most.into()).ok()
    }
}

/// No command outlives the run. The runner bounds how long a cancelled one takes to end.
impl Drop for Workers {
    fn drop(&mut self) {
        self.running
            .iter()
            .for_each(|(_, cancel, _)| cancel.cancel());
        self.running
            .drain(..)
            .for_each(|(.., thread)| drop(thread.join()));
    }
}
