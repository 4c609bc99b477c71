//! Taking in a new screen, and telling a person when it needs one.

use super::{AiMode, Attention, Check, Machine, Notice, Phase, Timer};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind, MOVEMENT, MOVEMENT_LASTS, Verdict};

fn only_moves(screen: &Verdict) -> bool {
    screen.state == AgentState::Working && screen.rule.as_deref() == Some(MOVEMENT)
}

/// Work that cannot be a mere redraw.
pub(super) fn shows_a_turn(screen: &Verdict) -> bool {
    screen.state == AgentState::Working && !only_moves(screen)
}

fn has_moved(old: &Verdict, new: &Verdict) -> bool {
    let shown = |it: &'_ Verdict| (it.state, it.kind, it.draft, it.auto_resume, it.dismissible);
    shown(old) != shown(new)
        || old.fingerprint != new.fingerprint
        || old.input != new.input
        || old.menu != new.menu
}

impl Machine<'_> {
    pub(super) fn observe(&mut self, verdict: &Verdict) {
        let old = std::mem::replace(&mut self.state.screen, verdict.clone());
        if self.state.phase == Phase::Stopped {
            return;
        }
        self.state.screen_is_old = false;
        self.note_first_screen();
        if (old.state, old.kind) != (verdict.state, verdict.kind) {
            self.notice(Notice::AgentChanged {
                state: verdict.state,
                kind: verdict.kind,
            });
            self.on_agent_state_left(old.state);
            self.state.agent_state_since = self.now;
        }
        let new_tokens = verdict.tokens.is_some() && old.tokens != verdict.tokens;
        if old.state != verdict.state || old.fingerprint != verdict.fingerprint || new_tokens {
            self.state.progress_at = self.now;
            self.state
                .attention
                .take_if(|reason| *reason == Attention::Hung);
        }
        if has_moved(&old, verdict) {
            self.on_movement(&old);
        }
        if shows_a_turn(verdict) || only_moves(verdict) && old.fingerprint != verdict.fingerprint {
            self.state.awaiting_direction = None;
            self.state.first_screen = Some(String::new());
        }
        self.learn_delivery_from_screen();
        self.watch_for_person(&old);
    }

    pub(super) fn note_first_screen(&mut self) {
        let screen = &self.state.screen;
        if !matches!(screen.state, AgentState::Unknown | AgentState::Exited) {
            self.state
                .first_screen
                .get_or_insert_with(|| screen.fingerprint.clone());
        }
    }

    fn on_movement(&mut self, old: &Verdict) {
        let screen = &self.state.screen;
        // The reader has itself watched this screen stand still, and that time counts.
        let has_settled =
            only_moves(old) && screen.is_free() && old.fingerprint == screen.fingerprint;
        let watched = if has_settled {
            MOVEMENT_LASTS
        } else {
            Period::ZERO
        };
        let still_since = self
            .now
            .checked_sub(std::time::Duration::from(watched))
            .unwrap_or(self.now);
        self.state.quiet_since = if has_settled {
            still_since.max(self.state.quiet_since)
        } else {
            self.now
        };
        self.state.asking_hook &= screen.state == AgentState::Blocked;
        (
            self.state.idle_check.refusals,
            self.state.plan_check.refusals,
        ) = (0, 0);
        self.state.disturbed = true;
        self.state.silence_handled = false;
        self.state.vouched = false;
        self.void_old_turn_end_hook();
        self.cancel_quiet_timers();
        self.cancel_checks();
    }

    /// An empty prompt after a finished turn. Only a screen with no frame to look for can be vouched for instead.
    pub(super) fn is_free(&self) -> bool {
        let screen = &self.state.screen;
        screen.is_free()
            || self.state.vouched && screen.is_named_generic() && screen.draft == Some(false)
    }

    /// When the screen will have been still for long enough to act on.
    pub(super) fn confirmed_at(&self) -> Timestamp {
        let by_silence = self.state.quiet_since + self.config.completion_confirm;
        let by_hook = self
            .state
            .turn_end_hook
            .as_ref()
            .map(|hook| hook.confirms_at(self.state.quiet_since));
        by_hook
            .map_or(by_silence, |at| at.min(by_silence))
            .max(self.state.hold_until)
    }

    pub(super) fn call_person(&mut self, reason: Attention) {
        if self.state.attention.replace(reason) != Some(reason) {
            self.notice(Notice::NeedsPerson {
                reason,
                message: reason.to_string(),
            });
        }
    }

    /// What on this screen only a person can resolve.
    fn obstacle(&self) -> Option<Attention> {
        let screen = &self.state.screen;
        if self.dialog_answer().is_some() {
            return None;
        }
        match (screen.state, screen.kind) {
            (AgentState::Blocked, Some(Kind::Plan)) => Some(Attention::Plan),
            (AgentState::Blocked, Some(Kind::Permission)) => Some(Attention::Permission),
            (AgentState::Blocked, Some(Kind::Question)) => Some(Attention::Question),
            (AgentState::Blocked, Some(Kind::Trust)) => Some(Attention::Trust),
            (AgentState::Blocked, _) => Some(Attention::Menu),
            (AgentState::Limited, _) if screen.menu.is_some() => Some(Attention::Menu),
            (AgentState::Error, Some(Kind::Auth)) => Some(Attention::Auth),
            (AgentState::Error, Some(Kind::Billing)) => Some(Attention::Billing),
            (AgentState::Error, Some(Kind::Context)) if !self.config.send_clear => {
                Some(Attention::ContextFull)
            }
            (AgentState::Exited, _) if self.state.first_screen.is_none() => Some(Attention::Exited),
            _ if screen.is_at_prompt() && screen.draft != Some(false) && !self.draft_is_ours() => {
                Some(Attention::Draft)
            }
            _ => None,
        }
    }

    pub(super) fn settle_attention(&mut self) {
        let obstacle = self.obstacle();
        let state = self.state.screen.state;
        let still_holds = match self.state.attention {
            Some(Attention::UnknownScreen) => state == AgentState::Unknown,
            Some(Attention::Hung) => state == AgentState::Working,
            Some(Attention::Undelivered) => self.state.setbacks > 0,
            Some(Attention::Plan) => self.state.screen.kind == Some(Kind::Plan),
            told => told == obstacle,
        };
        if !still_holds {
            self.state.attention = None;
        }
        let untold = obstacle.is_some() && obstacle != self.state.attention;
        self.keep(
            Timer::Attention,
            untold.then(|| self.state.quiet_since + self.config.completion_confirm),
        );

        let check = &self.state.idle_check;
        let check_is_busy =
            self.wants_idle_check() && (check.ticket.is_some() || check.cooldown_until.is_some());
        let silent = state == AgentState::Unknown && !self.state.silence_handled && !check_is_busy;
        self.keep(
            Timer::NoOutputFallback,
            silent.then(|| self.state.quiet_since + self.config.no_output_timeout),
        );
    }

    pub(super) fn on_attention_due(&mut self) {
        self.obstacle()
            .into_iter()
            .for_each(|reason| self.call_person(reason));
    }

    fn wants_idle_check(&self) -> bool {
        self.config.ai_idle_check != AiMode::Off && !self.state.idle_check.disabled
    }

    /// An unknown screen has been still for `no_output_timeout`.
    pub(super) fn on_silence(&mut self) {
        self.state.silence_handled = true;
        if !self.state.screen.is_named_generic() {
            self.call_person(Attention::UnknownScreen);
        }
        if self.wants_idle_check() {
            self.start_check(Check::Idle);
        } else {
            self.state.vouched = true;
        }
    }
}
