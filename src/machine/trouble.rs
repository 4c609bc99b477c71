//! What cuts a turn short, in any phase: a usage limit, an error, a hang, an exit.

use serde::{Deserialize, Serialize};

use super::delivery::{Delivery, begin_alike};
use super::{Action, Attention, Key, Machine, Notice, Phase, Step, StopReason, Timer};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Kind};

/// A turn this long shows that the errors before it were over.
const HEALTHY_TURN: Period = Period::minutes(5);

/// Interrupted work that the machine means to continue. It lasts until a turn ends well.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trouble {
    /// `None` for a turn that the machine interrupted.
    pub kind: Option<Kind>,
    pub attempts: u32,
    pub due: Option<Timestamp>,
    /// `due` comes from the banner, which is read once: later its clock time would mean tomorrow.
    pub due_from_banner: bool,
    /// The banner that the last attempt answered.
    pub answered: Option<String>,
    /// The machine's own keys may have left the screen looking idle.
    pub hidden: bool,
    /// The prompt of an interrupted turn, which some agents put back into the box.
    pub prompt: Option<String>,
}

impl Trouble {
    pub fn gave_back(&self, input: &str) -> bool {
        let restores = |prompt: &String| input.len() * 2 >= prompt.len() && begin_alike(prompt, input);
        self.hidden && self.prompt.as_ref().is_some_and(restores)
    }
}

impl Machine<'_> {
    pub(super) fn on_agent_state_left(&mut self, left: AgentState) {
        let worked_long = left == AgentState::Working && self.now >= self.state.agent_state_since + HEALTHY_TURN;
        if let Some(trouble) = self.state.trouble.as_mut().filter(|_| worked_long) {
            trouble.attempts = 0;
        }
    }

    pub(super) fn settle_trouble(&mut self) {
        let (state, kind) = (self.state.screen.state, self.state.screen.kind);
        let step_is_running = self.state.delivery.is_none()
            && matches!(self.state.phase, Phase::WaitingUpdate | Phase::WaitingInit | Phase::WaitingKickstart);
        self.state.step_spoiled |= step_is_running && matches!(state, AgentState::Limited | AgentState::Error);
        let awaits_reaction = self.state.delivery.as_ref().is_some_and(|delivery| !delivery.text.is_empty());
        match (state, kind, &mut self.state.trouble) {
            _ if awaits_reaction => {}
            (AgentState::Limited, ..) => self.schedule_recovery(Kind::Quota),
            (AgentState::Error, Some(Kind::Api) | None, _) => self.schedule_recovery(Kind::Api),
            (AgentState::Error, _, trouble) => *trouble = None,
            (AgentState::Working, _, Some(trouble)) if self.state.delivery.is_none() => {
                // Just after the machine's own keys, the redrawn transcript looks like work.
                if !trouble.hidden || self.state.quiet_since >= self.state.agent_state_since + Period::seconds(2) {
                    *trouble = Trouble { kind: trouble.kind, attempts: trouble.attempts, ..Trouble::default() };
                    self.state.step_spoiled = false;
                }
            }
            (AgentState::Idle, _, trouble) if self.state.delivery.is_none() => drop(trouble.take_if(|it| !it.hidden)),
            _ => {}
        }
        if self.is_running() {
            let due = self.recovery_due().map(|due| due.max(self.confirmed_at()));
            self.keep(Timer::Recovery, due);
        }
    }

    fn schedule_recovery(&mut self, kind: Kind) {
        let (screen, config) = (&self.state.screen, self.config);
        let trouble = self.state.trouble.take().filter(|trouble| trouble.kind == Some(kind));
        let mut trouble = trouble.unwrap_or(Trouble { kind: Some(kind), ..Trouble::default() });
        if kind == Kind::Api && trouble.attempts >= config.max_error_retries {
            return self.stop(StopReason::ApiErrors);
        }
        let was_due = trouble.due;
        let is_new_banner = !trouble.due_from_banner && trouble.answered.as_ref() != Some(&screen.fingerprint);
        let reset = screen.resets_at.filter(|reset| is_new_banner && (*reset > self.now || trouble.attempts == 0));
        if let Some(reset) = reset {
            // A banner from before the start whose clock time passed in the last hours is likelier over than a day off.
            let ahead = Period::between(self.now, reset);
            let may_be_over = self.state.first_screen.as_ref() == Some(&screen.fingerprint)
                && (Period::minutes(19 * 60)..=Period::minutes(24 * 60)).contains(&ahead);
            trouble.due = Some(if may_be_over { self.now } else { reset } + config.limit_grace);
            trouble.due_from_banner = true;
        }
        let back_off = match kind {
            Kind::Api => config.error_backoff.doubled(trouble.attempts, Period::minutes(15)),
            _ => config.limit_probe.doubled(trouble.attempts, Period::minutes(60)),
        };
        let until = *trouble.due.get_or_insert(self.now + back_off);
        self.state.trouble = Some(trouble);
        if was_due != Some(until) {
            self.cancel(Timer::Recovery);
            self.notice(Notice::BackingOff { kind, until });
        }
    }

    fn context_needs_rescue(&self) -> bool {
        let screen = &self.state.screen;
        (screen.state, screen.kind) == (AgentState::Error, Some(Kind::Context))
            && self.config.send_clear
            && self.current_step() != Some(Step::Clear)
            && !self.state.timers.contains_key(&Timer::CycleGap)
    }

    fn recovery_due(&self) -> Option<Timestamp> {
        let screen = &self.state.screen;
        let box_is_ours = screen.draft == Some(false) || self.draft_is_ours();
        if !screen.is_at_prompt() || !box_is_ours || self.state.delivery.is_some() {
            return None;
        }
        if self.context_needs_rescue() {
            return Some(self.now);
        }
        let own_wait = if screen.auto_resume { self.config.limit_armed_grace } else { Period::ZERO };
        Some(self.state.trouble.as_ref()?.due? + own_wait)
    }

    pub(super) fn recover(&mut self) {
        if self.context_needs_rescue() {
            return self.rescue_context();
        }
        let given_back = self.state.screen.input.clone().filter(|_| self.draft_is_ours());
        match given_back.or_else(|| self.text_of(Step::Continue)) {
            Some(text) => self.type_text(Step::Continue, text),
            None => self.stop(StopReason::ApiErrors),
        }
    }

    pub(super) fn on_recovery_step_delivered(&mut self, delivery: &Delivery) {
        match (delivery.step, &mut self.state.trouble) {
            (Step::Continue, Some(trouble)) => {
                let (attempts, answered) = (trouble.attempts.saturating_add(1), Some(delivery.before.clone()));
                *trouble = Trouble { kind: trouble.kind, attempts, answered, ..Trouble::default() };
                self.state.step_spoiled = false;
            }
            (Step::LeaveLimitMenu, Some(trouble)) => trouble.hidden = true,
            (Step::Interrupt, trouble) => {
                self.state.hung_recoveries = self.state.hung_recoveries.saturating_add(1);
                self.state.progress_at = self.now;
                let prompt = self.state.interrupted_prompt.take();
                *trouble = Some(Trouble { due: Some(self.now), hidden: true, prompt, ..Trouble::default() });
            }
            _ => {}
        }
    }

    fn hung_at(&self, patience: Period) -> Option<Timestamp> {
        let working = self.state.screen.state == AgentState::Working && patience > Period::ZERO;
        working.then(|| self.state.progress_at + patience)
    }

    fn interrupt_at(&self) -> Option<Timestamp> {
        let undisturbed = self.state.delivery.is_none() && self.state.screen.draft != Some(true);
        self.hung_at(self.config.hung_interrupt).filter(|_| undisturbed).map(|at| at.max(self.state.hold_until))
    }

    // Progress does not restart these two timers: they look again when they end.
    pub(super) fn settle_hung_turn(&mut self) {
        let unwarned = self.state.attention != Some(Attention::Hung);
        self.keep(Timer::HungWarning, self.hung_at(self.config.hung_warning).filter(|_| unwarned));
        self.keep(Timer::HungInterrupt, self.interrupt_at());
    }

    pub(super) fn on_hung_warning_due(&mut self) {
        if self.hung_at(self.config.hung_warning).is_some_and(|at| at <= self.now) {
            self.call_person(Attention::Hung);
        }
    }

    pub(super) fn on_hung_interrupt_due(&mut self) {
        if self.interrupt_at().is_none_or(|at| at > self.now) {
            return;
        }
        self.call_person(Attention::Hung);
        if self.state.hung_recoveries >= self.config.max_hung_recoveries {
            return self.stop(StopReason::Hung);
        }
        self.state.interrupted_prompt.clone_from(&self.state.screen.last_prompt);
        self.send_keys(Step::Interrupt, String::new(), |ticket| Action::Press { ticket, key: Key::Interrupt });
    }

    pub(super) fn settle_exit(&mut self) {
        // A shell where no agent has been seen yet is waited at: someone may be about to start one.
        let was_there = self.state.first_screen.is_some() || self.host.owns_agent;
        let gone = self.state.screen.state == AgentState::Exited && was_there && !self.state.restarting;
        self.keep(Timer::ExitConfirm, gone.then(|| self.state.agent_state_since + self.config.completion_confirm));
    }

    pub(super) fn on_exit_confirmed(&mut self) {
        if !self.host.owns_agent || self.state.restarts >= self.config.max_restarts {
            self.call_person(Attention::Exited);
            return self.stop(StopReason::AgentExited);
        }
        self.state.restarts += 1;
        self.state.restarting = true;
        let ticket = self.new_ticket();
        self.act(Action::RestartAgent { ticket });
    }

    /// A new agent is as good as a cleared one.
    pub(super) fn on_agent_restarted(&mut self) {
        self.on_reattached();
        self.state.restarting = false;
        self.state.delivery = None;
        self.state.trouble = None;
        self.state.step_spoiled = false;
        match self.current_step() {
            Some(Step::Update | Step::Clear) => self.move_past(Step::Clear),
            Some(step @ (Step::Init | Step::Kickstart)) => self.enter_sending(step),
            _ => {
                let errand = self.state.errand.take().filter(|_| self.host.goal_brief.is_none());
                self.state.errand = errand.or_else(|| self.text_of(Step::Kickstart));
                self.enter(Phase::Watching);
            }
        }
    }
}
