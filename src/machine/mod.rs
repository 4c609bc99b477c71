//! The respawn machine: one pure function, shared by `step`, `replay` and `run`.
//!
//! An event only records facts in the state. `settle` then derives the phase and the timers from those facts, so a
//! pause, a restart or a changed setting needs no bookkeeping of its own.

mod bounds;
mod checks;
mod cycle;
mod delivery;
mod dialogs;
mod echo;
mod event;
mod exit;
mod gate;
mod hooks;
mod host;
mod hung;
pub mod opinion;
mod output;
mod person;
mod screen;
mod state;
mod timers;
mod trouble;
mod waiting;
mod wire;

pub use crate::settings::{AiMode, Config};
pub use echo::is_echo_of;
pub use event::{AiVerdict, Direction, Event, Outcome};
pub use host::Host;
pub use output::{Action, Attention, Check, Key, Notice, Output, Step, StopReason};
pub use state::{Phase, State};
pub use timers::Timer;
pub use wire::{Line, Request};

use crate::time::Timestamp;

/// Applies one event at `now`, then every timer that is due.
pub fn step(
    state: &mut State,
    config: &Config,
    host: &Host,
    now: Timestamp,
    event: &Event,
) -> Output {
    let mut machine = Machine {
        state,
        config,
        host,
        now,
        output: Output::default(),
    };
    if machine.state.started_at.is_none() && machine.state.stop_reason.is_none() {
        machine.start();
    }
    machine.apply(event);
    machine.settle();
    machine.fire_due_timers();
    machine.output.wake_at = machine.state.wake_at().map(|at| at.max(now));
    machine.output
}

struct Machine<'a> {
    state: &'a mut State,
    config: &'a Config,
    host: &'a Host,
    now: Timestamp,
    output: Output,
}

impl Machine<'_> {
    fn apply(&mut self, event: &Event) {
        match event {
            Event::Start {} | Event::Resume {} if self.state.phase == Phase::Stopped => {
                self.start()
            }
            Event::Screen(verdict) => self.observe(verdict),
            Event::AiResult {
                ticket,
                verdict,
                reason,
            } => self.on_check_result(*ticket, *verdict, reason),
            Event::Reconfigured { keys } => self.revive_checkers(keys),
            _ if self.state.phase == Phase::Stopped => {}
            Event::Tick {} | Event::Start {} => {}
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
                screen.iter().for_each(|verdict| self.observe(verdict));
            }
            Event::Hook { hook } => self.on_hook(hook),
            Event::Context { used, size } => self.on_context(*used, *size),
            Event::WorkTree { fingerprint } => self.on_work_tree(fingerprint.as_deref()),
            Event::Typing {} => self.on_typing(),
            Event::Prompt { text } => self.queue_errand(text),
            Event::Direct { ticket, direction } => self.on_direction(*ticket, direction),
            Event::Reattached {} => self.on_reattached(),
            Event::AgentRestarted {} => self.on_agent_restarted(),
        }
    }

    fn is_running(&self) -> bool {
        self.state.phase != Phase::Stopped && !self.state.paused
    }

    fn settle(&mut self) {
        let concerns: [fn(&mut Self); 9] = [
            Self::settle_delivery,
            Self::settle_trouble,
            Self::settle_hung_turn,
            Self::settle_exit,
            Self::settle_checks,
            Self::settle_dialog,
            Self::settle_attention,
            Self::settle_bounds,
            Self::settle_cycle,
        ];
        // A new phase can change what each concern wants. No chain of phases is longer than this.
        for _ in 0..8 {
            let phase = self.state.phase;
            for concern in concerns {
                if self.is_running() {
                    concern(self);
                }
            }
            if self.state.phase == phase {
                break;
            }
        }
    }

    fn enter(&mut self, phase: Phase) {
        if self.state.phase != phase {
            self.notice(Notice::StateChanged {
                from: self.state.phase,
                to: phase,
            });
            self.state.phase = phase;
            self.state.disturbed = false;
            self.cancel_phase_timers();
        }
    }

    fn notice(&mut self, notice: Notice) {
        self.output.events.push(notice);
    }

    fn act(&mut self, action: Action) {
        self.state.remember(self.now, &action);
        self.output.actions.push(action);
    }

    fn new_ticket(&mut self) -> u64 {
        self.state.last_ticket = self.state.last_ticket.wrapping_add(1);
        self.state.last_ticket
    }

    fn start(&mut self) {
        if self.config.enabled {
            self.state.begin(self.now);
            self.note_first_screen();
            self.enter(Phase::Watching);
        }
    }

    fn stop(&mut self, reason: StopReason) {
        self.cancel_checks();
        self.state.timers.clear();
        self.state.delivery = None;
        self.state.awaiting_direction = None;
        self.state.stop_reason = Some(reason);
        self.enter(Phase::Stopped);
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
            self.distrust_the_past();
            self.notice(Notice::Resumed);
        }
    }

    /// The supervisor was away, so whatever it had asked for may or may not have happened.
    fn on_reattached(&mut self) {
        self.cancel_checks();
        self.state.timers.clear();
        self.state.awaiting_direction = None;
        self.state.restarting = false;
        self.state.screen = Default::default();
        self.doubt_delivery();
        self.distrust_the_past();
    }

    fn distrust_the_past(&mut self) {
        self.state.quiet_since = self.now;
        self.state.progress_at = self.now;
        self.state.turn_end_hook = None;
        self.state.disturbed = true;
    }
}
