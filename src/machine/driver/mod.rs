//! One step of the machine.
//!
//! An event only records facts in the state. `settle` then derives the phase and the timers from those facts, so a
//! pause, a restart or a changed setting needs no bookkeeping of its own. The driver itself remembers nothing.

mod checks;
mod credits;
mod dialogs;
mod keys;
mod observe;
mod steps;
mod timers;
mod trouble;
mod turns;

use super::action::{Action, Step};
use super::cycle::Cycle;
use super::event::Event;
use super::host::{Host, Supply};
use super::notice::{Notice, Output};
use super::phase::Phase;
use super::policy::Policy;
use super::reasons::StopReason;
use super::state::State;
use crate::settings::Config;
use crate::time::Timestamp;

/// One event cannot lead through more phases than there are.
const MAX_PHASE_CHANGES: usize = 13;

/// All that the machine reads and does not change.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub config: &'a Config,
    pub host: &'a Host,
    pub policy: &'a dyn Policy,
    pub supply: Supply,
}

/// Applies one event at `now`, then every timer that is due.
pub fn step(
    state: &mut State,
    surroundings: Surroundings,
    now: Timestamp,
    event: &Event,
) -> Output {
    let Surroundings {
        config,
        host,
        policy,
        supply,
    } = surroundings;
    let mut driver = Driver {
        state,
        config,
        host,
        policy,
        supply,
        now,
        output: Output::default(),
    };
    if let Event::Files(files) = event {
        driver.state.hand_off.observe(files);
    } else {
        if driver.state.started_at.is_none() && driver.state.stop_reason.is_none() {
            driver.start();
        }
        driver.apply(event);
        driver.settle();
        driver.fire_due_timers();
    }
    driver.output.wake_at = driver.state.wake_at().map(|at| at.max(now));
    driver.output
}

struct Driver<'a> {
    state: &'a mut State,
    config: &'a Config,
    host: &'a Host,
    policy: &'a dyn Policy,
    supply: Supply,
    now: Timestamp,
    output: Output,
}

impl Driver<'_> {
    fn apply(&mut self, event: &Event) {
        match event {
            Event::Start {} | Event::Resume {} if self.state.phase() == Phase::Stopped => {
                self.start()
            }
            Event::Screen(verdict) => self.observe(verdict),
            Event::AiResult {
                ticket,
                verdict,
                reason,
            } => self.on_check_result(*ticket, *verdict, reason),
            Event::Reconfigured { keys } => self.on_reconfigured(keys),
            _ if self.state.phase() == Phase::Stopped => {}
            Event::Tick {} | Event::Start {} | Event::Files(_) => {}
            Event::Stop { reason } => self.stop(*reason),
            Event::Pause {} => self.pause(),
            Event::Resume {} => self.resume(),
            Event::Sent {
                ticket,
                outcome,
                reason,
                screen,
            } => {
                self.on_outcome(*ticket, *outcome, reason);
                if let Some(verdict) = screen {
                    self.observe(verdict);
                }
            }
            Event::Hook { hook } => self.on_signal(hook),
            Event::Context { used, size } => {
                let percent = used
                    .saturating_mul(100)
                    .checked_div(size.unwrap_or(self.config.context_size));
                self.state.testimony.set_context_percent(percent);
            }
            Event::WorkTree { fingerprint } => {
                let completed = self.state.cycles_completed();
                self.state
                    .breaker
                    .measure(fingerprint.as_deref(), completed);
            }
            Event::Typing { interrupt } => self.on_typing(*interrupt),
            Event::Prompt { text } => self.queue_prompt(text),
            Event::Direct { ticket, direction } => self.on_direction(*ticket, direction),
            Event::Reattached {} => self.on_reattached(),
            Event::AgentRestarted { resumed } => self.on_agent_restarted(*resumed),
            Event::Switch {} => self.switch_agent(),
        }
    }

    fn is_running(&self) -> bool {
        self.state.phase() != Phase::Stopped && !self.state.paused
    }

    /// The host may answer at once, and the phase then goes straight on to what follows the turn.
    fn has_just_asked(&self) -> bool {
        matches!(self.output.actions.last(), Some(Action::TurnEnded { .. }))
    }

    fn settle(&mut self) {
        if self.has_just_asked() {
            return;
        }
        let concerns: [fn(&mut Self); 11] = [
            Self::settle_delivery,
            Self::settle_trouble,
            Self::settle_hung_turn,
            Self::settle_credits,
            Self::settle_exit,
            Self::settle_checks,
            Self::settle_dialog,
            Self::settle_attention,
            Self::settle_background,
            Self::settle_hold,
            Self::settle_cycle,
        ];
        // A new phase can change what each concern wants, so all are asked again until the phase stays.
        for _ in 0..MAX_PHASE_CHANGES {
            let phase = self.state.phase();
            for concern in concerns {
                if self.is_running() {
                    concern(self);
                }
            }
            if self.state.phase() == phase {
                return;
            }
        }
        self.notice(Notice::Unsettled);
    }

    fn notice(&mut self, notice: Notice) {
        self.output.events.push(notice);
    }

    fn act(&mut self, action: Action) {
        self.state.remember(self.now, &action);
        self.output.actions.push(action);
    }

    fn start(&mut self) {
        if self.config.enabled {
            self.state
                .begin(self.now, self.host.owns_agent && self.host.watches_files);
            self.advance(Cycle::watch);
        }
    }

    fn stop(&mut self, reason: StopReason) {
        self.cancel_checks();
        self.state.timers.clear();
        self.state.deliveries.abandon();
        self.state.awaiting_direction = None;
        self.state.stop_reason = Some(reason);
        self.advance(Cycle::stop);
        self.notice(Notice::Stopped { reason });
    }

    fn pause(&mut self) {
        if !self.state.paused {
            self.state.paused = true;
            self.cancel_checks();
            self.state.timers.clear();
            self.notice(Notice::Paused);
        }
    }

    fn resume(&mut self) {
        if self.state.paused {
            self.state.paused = false;
            self.state.stillness.start_over(self.now);
            self.state.testimony.forget_confirmation();
            self.notice(Notice::Resumed);
        }
    }

    /// The host was away, so whatever it had been asked to do may or may not have happened.
    fn on_reattached(&mut self) {
        self.cancel_checks();
        self.state.timers.clear();
        self.state.awaiting_direction = None;
        self.state.screen = Default::default();
        self.state.presence.end_restart();
        self.state.deliveries.doubt();
        self.state.stillness.start_over(self.now);
        self.state.testimony.forget_turn();
        if matches!(self.state.current_step(), Some(Step::Update | Step::Clear)) {
            self.state.hand_off.on_host_away();
        }
    }
}
