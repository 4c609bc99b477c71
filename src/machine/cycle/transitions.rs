//! Every way from one position to another.

use super::CycleStep::{Clear, HandOff, Init, Kickstart};
use super::Position::{self, Sending, Waiting};
use super::{Consequence, Cycle, CycleStep, Round, Situation};
use crate::machine::action::Step;
use crate::machine::notice::Notice;
use crate::machine::policy::{Memory, Point, Tally};
use crate::machine::reasons::{Attention, StopReason};
use crate::settings::READ_HAND_OFF;
use crate::time::Period;

impl Cycle {
    fn enter(&mut self, situation: &mut Situation, position: Position) {
        if self.position != position {
            let (from, to) = (self.phase(), position.into());
            self.position = position;
            situation.cause(Consequence::Moved { from, to });
        }
    }

    fn reason_to_stop(&self, situation: &Situation, point: Point) -> Option<StopReason> {
        let tally = Tally {
            cycles_completed: self.completed,
            ..situation.tally
        };
        situation.policy.reason_to_stop(point, &tally)
    }

    pub fn watch(&mut self, situation: &mut Situation) {
        self.enter(situation, Position::Watching);
    }

    pub fn confirm_idle(&mut self, situation: &mut Situation) {
        self.enter(situation, Position::ConfirmingIdle);
    }

    /// A check that starts in the middle of a step does not hold that step.
    pub fn await_idle_check(&mut self, situation: &mut Situation) {
        if self.phase().is_detecting() {
            self.enter(situation, Position::AiChecking);
        }
    }

    pub fn stop(&mut self, situation: &mut Situation) {
        self.enter(situation, Position::Stopped);
    }

    /// Goes on to the first prompt of the agenda.
    pub fn send_prompt(&mut self, situation: &mut Situation) {
        self.enter(situation, Sending(Kickstart));
    }

    pub fn begin(&mut self, situation: &mut Situation) {
        self.begin_at(situation, HandOff);
    }

    /// A blank context would overwrite a good hand-off with nothing, so such an agent reads the file instead.
    pub fn begin_unless_blank(&mut self, situation: &mut Situation) {
        if !situation.hand_off.context_is_blank() || situation.hand_off.files().hand_off.is_none() {
            return self.begin(situation);
        }
        let kickstart = situation.policy.kickstart(Memory::HandOff);
        let text = kickstart.unwrap_or_else(|| situation.config.filled(READ_HAND_OFF));
        situation.agenda.queue_first(text);
        self.send_prompt(situation);
    }

    fn begin_at(&mut self, situation: &mut Situation, first: CycleStep) {
        if let Some(reason) = self.reason_to_stop(situation, Point::BeforeCycle) {
            return situation.cause(Consequence::Stop(reason));
        }
        self.started = self.started.saturating_add(1);
        situation.notice(Notice::CycleStarted {
            cycle: self.started,
        });
        self.open_round(situation, first, false);
    }

    /// What a person did before the run is not cleared without a hand-off. If nothing shows, nothing is cleared.
    pub fn start_afresh(
        &mut self,
        situation: &mut Situation,
        may_be_persons: bool,
        shows_conversation: bool,
    ) {
        let first = if situation.hand_off.context_is_blank() || !situation.config.send_clear {
            Kickstart
        } else if !may_be_persons {
            Clear
        } else if shows_conversation {
            HandOff
        } else {
            Kickstart
        };
        self.open_round(situation, first, true);
    }

    fn open_round(&mut self, situation: &mut Situation, first: CycleStep, is_fresh_start: bool) {
        self.round = Some(Round {
            started_at: situation.now,
            skips_hand_off: first != HandOff,
            is_fresh_start,
            ..Round::default()
        });
        self.enter(situation, Sending(first));
    }

    /// The context is full, so the agent cannot write a hand-off.
    pub fn rescue(&mut self, situation: &mut Situation) {
        self.step_spoiled = false;
        if self.step() == Some(Step::Kickstart) {
            return self.end(situation);
        }
        if self.position == Waiting(Kickstart) {
            situation.agenda.finish_prompt();
        }
        match &mut self.round {
            Some(round) => {
                round.skips_hand_off = true;
                self.enter(situation, Sending(Clear));
            }
            None => self.begin_at(situation, Clear),
        }
    }

    /// Goes back from the clear if the hand-off no longer holds, and says whether it did. `request_is_newest` says
    /// whether the newest prompt is still the request, if the screen can tell. Only that keeps a hand-off valid
    /// after the host was away.
    pub fn renew_hand_off(
        &mut self,
        situation: &mut Situation,
        request_is_newest: Option<bool>,
    ) -> bool {
        if self.round.is_some_and(|round| round.skips_hand_off) {
            return false;
        }
        let is_doubted = request_is_newest
            .is_some_and(|is_newest| situation.hand_off.take_absence() && !is_newest);
        if let Some(round) = &mut self.round {
            round.outdated |= is_doubted;
        }
        let is_outdated = self.round.map_or(is_doubted, |round| round.outdated);
        let goes_back = is_outdated || situation.lacks_proof();
        if goes_back {
            self.enter(situation, Sending(HandOff));
        }
        goes_back
    }

    pub fn on_sent(&mut self, situation: &mut Situation) {
        if self.position.step() == Some(HandOff) {
            situation.hand_off.on_requested();
            if let Some(round) = &mut self.round {
                round.outdated = false;
            }
        }
        self.await_step(situation);
    }

    pub fn await_step(&mut self, situation: &mut Situation) {
        if let Some(step) = self.position.step() {
            self.step_spoiled = false;
            self.enter(situation, Waiting(step));
        }
    }

    pub fn send_again(&mut self, situation: &mut Situation) {
        if let Some(step) = self.position.step() {
            self.enter(situation, Sending(step));
        }
    }

    /// The step has nothing to type.
    pub fn skip_step(&mut self, situation: &mut Situation) {
        if let Some(step) = self.position.step() {
            self.move_past(situation, step);
        }
    }

    /// The turn of the step is over.
    pub fn finish_step(&mut self, situation: &mut Situation, was_interrupted: bool) {
        let (Some(step), Some(name)) = (self.position.step(), self.step()) else {
            return;
        };
        // A person may cut any other step short, but a clear without its hand-off costs the context.
        if std::mem::take(&mut self.step_spoiled) || step == HandOff && was_interrupted {
            return self.send_again(situation);
        }
        match step {
            HandOff if situation.lacks_proof() => return self.on_missing_hand_off(situation),
            Init if situation.kickstart().is_some() => {
                return self.enter(situation, Position::MonitoringInit);
            }
            Clear => situation.hand_off.on_context_emptied(),
            HandOff | Init | Kickstart => {}
        }
        situation.notice(Notice::StepCompleted { step: name });
        match self.reason_to_stop(situation, Point::AfterStep) {
            Some(reason) if step != Clear => {
                if name == Step::Kickstart {
                    self.complete(situation);
                }
                situation.cause(Consequence::Stop(reason));
            }
            _ => self.move_past(situation, step),
        }
    }

    fn on_missing_hand_off(&mut self, situation: &mut Situation) {
        if situation.hand_off.count_miss() {
            return self.send_again(situation);
        }
        let file = &situation.config.handoff_file;
        let state = if situation.hand_off.files().hand_off.is_some() {
            "has not changed"
        } else {
            "is missing or empty"
        };
        let detail =
            format!("after two requests {file} {state}; the agent needs permission to write it");
        situation.cause(Consequence::TellPerson(Attention::NoHandOff, detail));
        situation.notice_skipped(Step::Clear, "there is no new hand-off");
        situation.hand_off.on_context_kept();
        match self.reason_to_stop(situation, Point::AfterStep) {
            Some(reason) => situation.cause(Consequence::Stop(reason)),
            None => self.move_past(situation, Init),
        }
    }

    pub fn on_init_quiet(&mut self, situation: &mut Situation) {
        situation.notice(Notice::StepCompleted { step: Step::Init });
        self.move_past(situation, Init);
    }

    pub fn on_init_began_work(&mut self, situation: &mut Situation) {
        situation.notice(Notice::StepCompleted { step: Step::Init });
        situation.notice_skipped(Step::Kickstart, "init set the agent to work");
        self.end(situation);
    }

    /// A new agent is set to work, and is never asked for a hand-off first.
    pub fn on_agent_restarted(&mut self, situation: &mut Situation, is_resumed: bool) {
        self.step_spoiled = false;
        let keeps_context = is_resumed && !situation.hand_off.context_is_blank();
        if keeps_context {
            situation.hand_off.on_context_kept();
        } else {
            situation.hand_off.on_context_emptied();
        }
        match self.step() {
            Some(Step::Update | Step::Clear) if keeps_context => self.move_past(situation, Init),
            Some(Step::Update | Step::Clear) => self.move_past(situation, Clear),
            Some(Step::Init | Step::Kickstart) => self.send_again(situation),
            step => {
                // The prompt that was under way assumes what only the kickstart can tell the new agent.
                let needs_kickstart = situation.policy.needs_kickstart();
                if needs_kickstart && step == Some(Step::Prompt) {
                    situation.agenda.finish_prompt();
                }
                if needs_kickstart || situation.agenda.next_prompt().is_none() {
                    situation.owe_kickstart();
                }
                self.watch(situation);
            }
        }
    }

    /// Goes on to the next step that is wanted.
    fn move_past(&mut self, situation: &mut Situation, step: CycleStep) {
        let config = situation.config;
        let skips_init = self
            .round
            .is_some_and(|round| round.skips_hand_off || round.is_fresh_start);
        match step {
            HandOff if config.send_clear => match situation.context_percent {
                Some(used) if used < u64::from(config.skip_clear_below) => {
                    situation.notice_skipped(Step::Clear, &format!("the context is {used}% full"));
                    self.move_past(situation, Init);
                }
                _ => self.enter(situation, Sending(Clear)),
            },
            HandOff | Clear if situation.wants_init() && !skips_init => {
                self.enter(situation, Sending(Init))
            }
            HandOff | Clear | Init if situation.kickstart().is_some() => {
                self.enter(situation, Sending(Kickstart))
            }
            Kickstart if self.round.is_none() => {
                situation.agenda.finish_prompt();
                self.watch(situation);
            }
            HandOff | Clear | Init | Kickstart => self.end(situation),
        }
    }

    /// Returns the round, if it is one that counts.
    fn close_round(&mut self, situation: &mut Situation) -> Option<Round> {
        situation.hand_off.forget_attempt();
        self.round.take().filter(|round| !round.is_fresh_start)
    }

    fn complete(&mut self, situation: &mut Situation) {
        situation.cause(Consequence::Completed);
        if let Some(round) = self.close_round(situation) {
            self.completed = self.completed.saturating_add(1);
            let duration = Period::between(round.started_at, situation.now);
            situation.notice(Notice::CycleCompleted {
                cycle: self.started,
                duration,
            });
        }
    }

    fn end(&mut self, situation: &mut Situation) {
        self.complete(situation);
        self.watch(situation);
        let reason = self.reason_to_stop(situation, Point::AfterCycle);
        situation.cause(reason.map_or(Consequence::Gap, Consequence::Stop));
    }

    /// Gives up on a cycle whose keys do not get through.
    pub fn abandon(&mut self, situation: &mut Situation) {
        // An agent with an empty context would write an empty hand-off, and one with new work has not heard of it.
        let is_fresh_start = self.round.is_some_and(|round| round.is_fresh_start);
        if is_fresh_start || matches!(self.step(), Some(Step::Init | Step::Kickstart)) {
            situation.owe_kickstart();
        }
        if self.close_round(situation).is_some() {
            situation.notice(Notice::CycleAbandoned {
                cycle: self.started,
            });
        }
        self.watch(situation);
    }
}
