//! How long the screen has stood still. Nearly every wait of the machine counts from the last movement.

use serde::{Deserialize, Serialize};

use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, MOVEMENT, MOVEMENT_LASTS, Verdict};

/// The screen reads `working` only because its transcript has just changed, which a redraw also does.
pub fn only_moves(screen: &Verdict) -> bool {
    screen.state == AgentState::Working && screen.rule.as_deref() == Some(MOVEMENT)
}

/// The screen shows work that cannot be a mere redraw.
pub fn shows_a_turn(screen: &Verdict) -> bool {
    screen.state == AgentState::Working && !only_moves(screen)
}

/// How a screen differs from the one before it.
pub struct ScreenChange {
    /// How long the agent was in the state that it has just left, if it has left one.
    pub left_state_after: Option<Period>,
    pub progressed: bool,
    pub moved: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stillness {
    #[serde(rename = "quiet_since")]
    since: Timestamp,
    #[serde(rename = "agent_state_since")]
    state_since: Timestamp,
    progress_at: Timestamp,
    /// The screen has changed since the phase began.
    disturbed: bool,
    /// Nothing more is to be done about this unknown screen.
    silence_handled: bool,
    /// The AI check, or a long silence, takes this screen for idle.
    #[serde(rename = "vouched")]
    presumed_idle: bool,
}

impl Stillness {
    pub fn starting_at(now: Timestamp) -> Self {
        Self {
            since: now,
            state_since: now,
            progress_at: now,
            ..Self::default()
        }
    }

    pub fn since(&self) -> Timestamp {
        self.since
    }

    /// When the agent entered its present state.
    pub fn state_since(&self) -> Timestamp {
        self.state_since
    }

    pub fn progress_at(&self) -> Timestamp {
        self.progress_at
    }

    pub fn is_disturbed(&self) -> bool {
        self.disturbed
    }

    pub fn is_silence_handled(&self) -> bool {
        self.silence_handled
    }

    pub fn is_presumed_idle(&self) -> bool {
        self.presumed_idle
    }

    pub fn observe(&mut self, old: &Verdict, new: &Verdict, now: Timestamp) -> ScreenChange {
        let mut left_state_after = None;
        if (old.state, old.kind) != (new.state, new.kind) {
            left_state_after = Some(Period::between(self.state_since, now));
            self.state_since = now;
        }
        let has_new_tokens = new.tokens.is_some() && old.tokens != new.tokens;
        let progressed =
            old.state != new.state || old.fingerprint != new.fingerprint || has_new_tokens;
        if progressed {
            self.progress_at = now;
        }
        let moved = has_moved(old, new);
        if moved {
            // The reader has itself watched such a screen stand still, and that time counts.
            let has_settled =
                only_moves(old) && new.is_free() && old.fingerprint == new.fingerprint;
            self.since = if has_settled {
                (now - MOVEMENT_LASTS).max(self.since)
            } else {
                now
            };
            self.disturbed = true;
            self.silence_handled = false;
            self.presumed_idle = false;
        }
        ScreenChange {
            left_state_after,
            progressed,
            moved,
        }
    }

    pub fn on_persons_key(&mut self, now: Timestamp) {
        self.since = now;
    }

    pub fn on_keys_sent(&mut self, now: Timestamp) {
        self.since = now;
        self.silence_handled = false;
    }

    pub fn on_keys_delivered(&mut self, now: Timestamp) {
        self.since = now;
        self.presumed_idle = false;
    }

    pub fn on_phase_began(&mut self) {
        self.disturbed = false;
    }

    /// Nobody watched the screen for a while, so it has to stand still again.
    pub fn start_over(&mut self, now: Timestamp) {
        self.since = now;
        self.progress_at = now;
        self.disturbed = true;
    }

    pub fn note_progress(&mut self, now: Timestamp) {
        self.progress_at = now;
    }

    pub fn note_disturbance(&mut self) {
        self.disturbed = true;
    }

    pub fn set_silence_handled(&mut self, is_handled: bool) {
        self.silence_handled = is_handled;
    }

    pub fn presume_idle(&mut self) {
        self.presumed_idle = true;
    }
}

fn has_moved(old: &Verdict, new: &Verdict) -> bool {
    let shown = |screen: &Verdict| {
        (
            screen.state,
            screen.kind,
            screen.draft,
            screen.auto_resume,
            screen.dismissible,
        )
    };
    shown(old) != shown(new)
        || old.fingerprint != new.fingerprint
        || old.input != new.input
        || old.menu != new.menu
}
