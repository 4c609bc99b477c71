//! One account of an agent's turns, from three sources that overlap and lag behind each other.
//!
//! Hooks come first, because the agent waits for them. The *status* in a session file changes at once, but does not say
//! how a turn ended. The transcript says that a moment later. The tracker keeps what the machine has been told, and
//! passes on from the two files only what changes it.

use serde_json::Value;

use super::signal::Signal;
use crate::time::{Period, Timestamp};

/// How long the status may differ from what the machine was told before it is believed without the transcript.
const STATUS_LAG: Period = Period::millis(600);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TurnStatus {
    #[default]
    Idle,
    Working,
    /// A dialog is open.
    Asking,
}

impl TurnStatus {
    /// From the file that Claude Code keeps for each of its processes.
    pub fn from_session_file(session: &Value) -> Option<Self> {
        match session["status"].as_str()? {
            // `shell` means that only a shell in the background is left running.
            "idle" | "shell" => Some(Self::Idle),
            "busy" => Some(Self::Working),
            "waiting" => Some(Self::Asking),
            _ => None,
        }
    }

    /// The status that a signal leaves the agent in, if it says.
    pub fn after(signal: &Signal) -> Option<Self> {
        match signal {
            Signal::TurnBegan | Signal::PromptSubmitted(_) => Some(Self::Working),
            Signal::DialogOpened => Some(Self::Asking),
            Signal::TurnEnded | Signal::TurnFailed { .. } | Signal::TurnInterrupted => {
                Some(Self::Idle)
            }
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub struct TurnTracker {
    told: TurnStatus,
    /// A status that differs from `told`, and since when.
    differing: Option<(TurnStatus, Timestamp)>,
    /// Hooks report this agent's prompts and clears.
    has_hooks: bool,
    /// The newest reply and the end of the turn, as long as they are held back.
    reply: Option<Signal>,
    end: Option<Signal>,
    /// The newest tool call can open a dialog that is not a plan.
    may_ask: bool,
    ready: Vec<Signal>,
}

impl TurnTracker {
    pub fn on_hook(&mut self, signal: &Signal) {
        if matches!(signal, Signal::PromptSubmitted(_) | Signal::Cleared) {
            self.has_hooks = true;
            (self.reply, self.end) = (None, None);
        }
        self.note(signal);
    }

    /// `has_status` says that a session file tells when the agent works.
    pub fn on_transcript(&mut self, signal: Signal, has_status: bool) {
        match signal {
            Signal::Reply(_) => self.reply = Some(signal),
            Signal::PromptSubmitted(_) | Signal::Cleared => {
                (self.reply, self.end, self.may_ask) = (None, None, false);
                if !self.has_hooks {
                    self.tell(signal);
                }
            }
            Signal::TurnBegan if self.told == TurnStatus::Working => {}
            Signal::TurnBegan => self.tell(signal),
            // The entry that ends a turn can follow the one that says why it ended.
            Signal::TurnEnded if self.end.is_some() => {}
            _ => self.end = Some(signal),
        }
        if !has_status {
            self.release_end();
        }
    }

    pub fn on_tool_call(&mut self, is_plan: bool, has_status: bool) {
        (self.reply, self.end, self.may_ask) = (None, None, !is_plan);
        // An agent that retries after an error goes on with no new prompt.
        if !has_status && !self.has_hooks && self.told == TurnStatus::Idle {
            self.tell(Signal::TurnBegan);
        }
    }

    /// The signals that are due, given the status in the session file.
    pub fn take(&mut self, status: Option<TurnStatus>, now: Timestamp) -> Vec<Signal> {
        if status.is_none_or(|it| it == TurnStatus::Idle) {
            self.release_end();
        }
        match (status.filter(|it| *it != self.told), self.differing) {
            (None, _) => self.differing = None,
            (Some(status), Some((before, since))) if status == before => {
                if now >= since + STATUS_LAG {
                    self.believe(status);
                }
            }
            (Some(status), _) => self.differing = Some((status, now)),
        }
        std::mem::take(&mut self.ready)
    }

    fn believe(&mut self, status: TurnStatus) {
        match status {
            TurnStatus::Working => self.tell(Signal::TurnBegan),
            TurnStatus::Asking if self.may_ask => self.tell(Signal::DialogOpened),
            TurnStatus::Asking => {}
            TurnStatus::Idle => {
                self.end = Some(Signal::TurnEnded);
                self.release_end();
            }
        }
    }

    fn release_end(&mut self) {
        let Some(end) = self.end.take() else { return };
        let reply = self.reply.take().filter(|_| end == Signal::TurnEnded);
        self.may_ask = false;
        if self.told != TurnStatus::Idle {
            self.ready.extend(reply);
            self.tell(end);
        }
    }

    fn tell(&mut self, signal: Signal) {
        self.note(&signal);
        self.ready.push(signal);
    }

    fn note(&mut self, signal: &Signal) {
        if let Some(status) = TurnStatus::after(signal) {
            (self.told, self.differing) = (status, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Signal::{DialogOpened, TurnBegan, TurnEnded};
    use super::TurnStatus::{Asking, Idle, Working};
    use super::*;

    #[derive(Default)]
    struct Agent {
        tracker: TurnTracker,
        now: Timestamp,
    }

    impl Agent {
        fn writes(&mut self, signals: &[Signal]) {
            for signal in signals {
                self.tracker.on_transcript(signal.clone(), true);
            }
        }

        /// What ten polls a second give while the session file shows this status.
        fn stays(&mut self, status: TurnStatus, polls: u32) -> Vec<Signal> {
            let mut signals = Vec::new();
            for _ in 0..polls {
                self.now = self.now + Period::millis(100);
                signals.extend(self.tracker.take(Some(status), self.now));
            }
            signals
        }
    }

    fn prompt() -> Signal {
        Signal::prompt("Go")
    }

    fn reply() -> Signal {
        Signal::Reply("Done".into())
    }

    #[test]
    fn a_turn_ends_once_both_files_say_so() {
        let mut agent = Agent::default();
        agent.writes(&[prompt(), reply(), TurnEnded]);
        assert_eq!(agent.stays(Working, 50), [prompt()], "a subagent works on");
        assert_eq!(agent.stays(Idle, 1), [reply(), TurnEnded]);
        assert_eq!(agent.stays(Idle, 50), []);
    }

    #[test]
    fn a_failure_that_is_written_late_is_not_taken_for_a_good_end() {
        let (mut agent, failure) = (Agent::default(), Signal::failure(None, "Broken"));
        agent.writes(&[prompt(), reply()]);
        assert_eq!(agent.stays(Idle, 3), [prompt()]);
        agent.writes(&[failure.clone(), TurnEnded]);
        assert_eq!(agent.stays(Idle, 50), [failure]);
    }

    #[test]
    fn the_status_alone_tells_of_a_turn_but_not_of_a_moments_work() {
        let mut agent = Agent::default();
        assert_eq!([agent.stays(Working, 2), agent.stays(Idle, 20)], [[], []]);
        assert_eq!(agent.stays(Working, 20), [TurnBegan]);
        assert_eq!(agent.stays(Idle, 20), [TurnEnded]);
    }

    #[test]
    fn what_hooks_have_said_is_not_repeated() {
        let mut agent = Agent::default();
        agent.tracker.on_hook(&prompt());
        agent.writes(&[prompt()]);
        assert_eq!(agent.stays(Working, 20), []);
        agent.tracker.on_hook(&TurnEnded);
        assert_eq!(agent.stays(Working, 2), []);
        agent.writes(&[reply(), TurnEnded]);
        assert_eq!(agent.stays(Idle, 20), []);
    }

    #[test]
    fn a_turn_that_goes_on_after_its_stop_hook_begins_again() {
        let mut agent = Agent::default();
        agent.tracker.on_hook(&prompt());
        agent.tracker.on_hook(&TurnEnded);
        assert_eq!(agent.stays(Working, 20), [TurnBegan]);
    }

    #[test]
    fn a_dialog_is_reported_unless_it_is_a_plan() {
        for (is_plan, signals) in [(false, vec![DialogOpened, TurnBegan]), (true, vec![])] {
            let mut agent = Agent::default();
            agent.tracker.on_hook(&prompt());
            agent.tracker.on_tool_call(is_plan, true);
            let both = [agent.stays(Asking, 20), agent.stays(Working, 20)];
            assert_eq!(both.concat(), signals);
        }
    }
}
