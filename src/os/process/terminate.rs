//! The one way in which codeman ends processes: TERM, a short wait, and then KILL.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

use super::info::ProcessInfo;
use super::table;

/// How long each signal gets to work before the next is sent.
const GRACE: Duration = Duration::from_secs(2);
/// No process, group or session has this number.
const NO_LEADER: u32 = u32::MAX;
const LONGEST_NAP: Duration = Duration::from_millis(25);

/// A process that leads a group of its own, and the processes that belong to it.
///
/// The owner collects the leader's exit status only afterwards if it can, so that the pid is not given to another.
pub struct ProcessFamily {
    leader: u32,
    /// `NAME=VALUE`, as the leader's environment had it. Without one, a leader has only its group.
    mark: Option<String>,
    /// A process that was found through its parent still belongs after that parent has ended.
    members: Vec<ProcessInfo>,
}

impl ProcessFamily {
    pub fn group(leader: u32) -> Self {
        Self {
            leader,
            mark: None,
            members: Vec::new(),
        }
    }

    /// The leader's session, each process that has inherited the mark, and all that descend from those.
    pub fn marked(leader: u32, mark: &str) -> Self {
        Self {
            mark: Some(mark.to_owned()),
            ..Self::group(leader)
        }
    }

    /// These processes and all that descend from them, whatever group they are in.
    pub fn descending_from(members: Vec<ProcessInfo>) -> Self {
        Self {
            members,
            ..Self::group(NO_LEADER)
        }
    }

    pub fn terminate(self) {
        self.terminate_with(&mut std::thread::sleep);
    }

    /// `nap` passes the time between two looks. It can read the processes' last output meanwhile.
    pub fn terminate_with(mut self, nap: &mut dyn FnMut(Duration)) {
        for signal in [Signal::TERM, Signal::KILL] {
            if self.has_ended() {
                return;
            }
            self.send(signal);
            // A stopped process acts on a signal only once it runs again.
            self.send(Signal::CONT);
            wait_until(nap, || {
                // What was started since the last look must not outlive KILL either.
                if signal == Signal::KILL {
                    self.send(signal);
                }
                self.has_ended()
            });
        }
    }

    /// First tells the leader that its terminal has closed, which lets a program save its state and tidy up.
    pub fn hang_up_and_terminate(mut self) {
        if self.has_ended() {
            return;
        }
        self.send_to_group(Signal::HUP);
        self.resume();
        wait_until(&mut std::thread::sleep, || {
            table::get(self.leader).is_none()
        });
        self.terminate();
    }

    /// Lets the leader's group run again after it was suspended.
    pub fn resume(&self) {
        self.send_to_group(Signal::CONT);
    }

    fn has_ended(&mut self) -> bool {
        // This spares most commands a walk through the process table.
        let has_group =
            pid(self.leader).is_some_and(|leader| test_kill_process_group(leader).is_ok());
        if self.is_one_group() && !has_group {
            return true;
        }
        let (mut members, mut others): (Vec<_>, Vec<_>) = table::all()
            .into_iter()
            .partition(|process| self.includes(process));
        let mut next = 0;
        while !self.is_one_group() && next < members.len() {
            let parent = members[next].pid;
            members.extend(others.extract_if(.., |other| other.parent == parent));
            next += 1;
        }
        self.members = members;
        self.members.is_empty()
    }

    fn is_one_group(&self) -> bool {
        self.mark.is_none() && self.leader != NO_LEADER
    }

    fn includes(&self, process: &ProcessInfo) -> bool {
        if self.is_one_group() {
            return process.group == self.leader;
        }
        process.session == self.leader
            || self.members.iter().any(|member| member.is_same_as(process))
            || (self.mark.as_ref()).is_some_and(|mark| table::has_variable(process.pid, mark))
    }

    // A signal fails only if its process has ended or is another user's, and nothing can be done about either.
    fn send(&self, signal: Signal) {
        self.send_to_group(signal);
        let outside = self
            .members
            .iter()
            .filter(|member| member.group != self.leader);
        for member in outside.filter_map(|member| pid(member.pid)) {
            let _ = kill_process(member, signal);
        }
    }

    fn send_to_group(&self, signal: Signal) {
        if let Some(leader) = pid(self.leader) {
            let _ = kill_process_group(leader, signal);
        }
    }
}

/// To `kill`, the group 1 would mean every process.
fn pid(number: u32) -> Option<Pid> {
    Pid::from_raw(number.try_into().ok().filter(|number| *number > 1)?)
}

fn wait_until(nap: &mut dyn FnMut(Duration), mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + GRACE;
    let mut length = Duration::from_millis(1);
    while !is_done() && Instant::now() < deadline {
        nap(length);
        length = LONGEST_NAP.min(length * 2);
    }
}
