//! The cycle: hand-off, clear, init, kickstart. Each step is first sent, and then its end is waited for.
//!
//! [`Cycle`] decides which step follows which. The driver only says when: it watches the screen, keeps the timers
//! and types.

mod position;
mod situation;
mod transitions;

use serde::{Deserialize, Serialize};

use super::action::Step;
use super::phase::Phase;
use crate::time::Timestamp;
use crate::verdict::is_default;

pub use position::{CycleStep, Position};
pub use situation::{Consequence, Situation};

/// An agent can give itself prompts too, so with no sign of a person a hand-off is repeated only this often.
const MAX_UNSEEN_REPEATS: u32 = 3;

/// One way through the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Round {
    started_at: Timestamp,
    /// No hand-off comes before the clear: the context is full, or holds only work that is over.
    #[serde(rename = "rescue")]
    skips_hand_off: bool,
    /// The agent has taken another prompt since the hand-off was asked for.
    outdated: bool,
    /// How often that happened with no sign of a person.
    outdated_unseen: u32,
    /// It leads to new work, and is not counted as a cycle.
    #[serde(rename = "task", default, skip_serializing_if = "is_default")]
    is_fresh_start: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cycle {
    #[serde(rename = "phase")]
    position: Position,
    #[serde(rename = "cycles")]
    started: u32,
    #[serde(rename = "cycles_completed")]
    completed: u32,
    /// `None` between two cycles.
    #[serde(rename = "cycle")]
    round: Option<Round>,
    /// The turn of the current step was cut short, so the step has to be sent again.
    step_spoiled: bool,
}

impl Cycle {
    pub fn position(&self) -> Position {
        self.position
    }

    pub fn phase(&self) -> Phase {
        self.position.into()
    }

    #[cfg(test)]
    pub fn started(&self) -> u32 {
        self.started
    }

    pub fn completed(&self) -> u32 {
        self.completed
    }

    /// The step that is being sent or waited for, by its public name.
    pub fn step(&self) -> Option<Step> {
        Some(match self.position.step()? {
            CycleStep::HandOff => Step::Update,
            CycleStep::Clear => Step::Clear,
            CycleStep::Init => Step::Init,
            CycleStep::Kickstart if self.round.is_none() => Step::Prompt,
            CycleStep::Kickstart => Step::Kickstart,
        })
    }

    pub fn is_sending_prompt(&self) -> bool {
        self.position == Position::Sending(CycleStep::Kickstart) && self.round.is_none()
    }

    /// Whether this cycle's hand-off lies behind, and no work has followed it.
    pub fn is_past_hand_off(&self) -> bool {
        matches!(
            self.position.step(),
            Some(CycleStep::Clear | CycleStep::Init)
        ) || self.position == Position::Sending(CycleStep::Kickstart) && self.round.is_some()
    }

    /// A stopped cycle that has forgotten all but its counts.
    pub fn with_counts_only(&self) -> Self {
        Self {
            started: self.started,
            completed: self.completed,
            ..Self::default()
        }
    }

    /// Takes a phase that was decided outside the machine, without the consequences of a transition.
    pub fn restore(&mut self, phase: Phase) {
        self.position = phase.into();
    }

    /// A limit or an error has cut the turn short. A clear has no turn to lose.
    pub fn spoil_step(&mut self) {
        self.step_spoiled |=
            matches!(self.position, Position::Waiting(step) if step != CycleStep::Clear);
    }

    /// The turn that was cut short has gone on.
    pub fn mend_step(&mut self) {
        self.step_spoiled = false;
    }

    /// The agent has taken a prompt that the machine did not send.
    pub fn outdate_hand_off(&mut self, person_was_seen: bool) {
        if let Some(round) = &mut self.round
            && !round.outdated
        {
            round.outdated_unseen = round
                .outdated_unseen
                .saturating_add(u32::from(!person_was_seen));
            round.outdated = person_was_seen || round.outdated_unseen <= MAX_UNSEEN_REPEATS;
        }
    }
}
