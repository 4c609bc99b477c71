//! What a transition of the cycle may look at, and what it leaves for the driver to do.

use crate::machine::action::Step;
use crate::machine::agenda::Agenda;
use crate::machine::hand_off::HandOff;
use crate::machine::host::Host;
use crate::machine::notice::Notice;
use crate::machine::phase::Phase;
use crate::machine::policy::{Policy, Tally};
use crate::machine::reasons::{Attention, StopReason};
use crate::settings::Config;
use crate::time::Timestamp;

pub enum Consequence {
    Moved {
        from: Phase,
        to: Phase,
    },
    Notice(Notice),
    TellPerson(Attention, String),
    /// The last step of a cycle or a fresh start is over.
    Completed,
    /// The host gets to measure the work tree before anything else begins.
    Gap,
    Stop(StopReason),
}

pub struct Situation<'a> {
    pub config: &'a Config,
    pub host: &'a Host,
    pub policy: &'a dyn Policy,
    pub now: Timestamp,
    /// As it was before the transition.
    pub tally: Tally,
    pub context_percent: Option<u64>,
    pub hand_off: &'a mut HandOff,
    pub agenda: &'a mut Agenda,
    /// In the order in which they happen.
    pub consequences: Vec<Consequence>,
}

impl Situation<'_> {
    pub(super) fn cause(&mut self, consequence: Consequence) {
        self.consequences.push(consequence);
    }

    pub(super) fn notice(&mut self, notice: Notice) {
        self.cause(Consequence::Notice(notice));
    }

    pub(super) fn notice_skipped(&mut self, step: Step, reason: &str) {
        let reason = reason.into();
        self.notice(Notice::StepSkipped { step, reason });
    }

    /// Whether the hand-off file should have been written, and was not.
    pub(super) fn lacks_proof(&self) -> bool {
        self.host.watches_files && self.config.names_hand_off_file() && !self.hand_off.is_proved()
    }

    pub(super) fn wants_init(&self) -> bool {
        self.config.send_init
            && self.host.init_command.is_some()
            && !self.hand_off.files().has_memory
    }

    pub(super) fn kickstart(&self) -> Option<String> {
        let text = self.policy.kickstart(self.hand_off.memory());
        text.filter(|text| !text.trim().is_empty())
    }

    pub(super) fn owe_kickstart(&mut self) {
        if let Some(text) = self.kickstart() {
            self.agenda.queue_first(text);
        }
    }
}
