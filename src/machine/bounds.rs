//! What ends a run, or holds its cycles back: caps, the breaker, the agent's own signal, background work.

use super::{Machine, StopReason, Timer};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, Claim};

impl Machine<'_> {
    fn deadline(&self) -> Option<(Timestamp, StopReason)> {
        let started_at = self
            .state
            .started_at
            .filter(|_| self.config.max_duration > Period::ZERO);
        let by_duration =
            started_at.map(|at| (at + self.config.max_duration, StopReason::MaxDuration));
        let by_clock = self.host.until.map(|at| (at, StopReason::Until));
        by_duration
            .into_iter()
            .chain(by_clock)
            .min_by_key(|(at, _)| *at)
    }

    fn passed_deadline(&self) -> Option<StopReason> {
        self.deadline()
            .filter(|(at, _)| *at <= self.now)
            .map(|(_, reason)| reason)
    }

    /// Why no further cycle may start.
    pub(super) fn reached_cap(&self) -> Option<StopReason> {
        let reached = |count, cap| cap > 0 && count >= cap;
        if reached(self.state.cycles_completed, self.config.max_cycles) {
            Some(StopReason::MaxCycles)
        } else if reached(self.state.idle_cycles, self.config.max_idle_cycles) {
            Some(StopReason::NoProgress)
        } else {
            self.passed_deadline()
        }
    }

    pub(super) fn signalled_stop(&self) -> Option<StopReason> {
        let screen = &self.state.screen;
        let is_from_this_run = self.state.first_screen.as_ref() != Some(&screen.fingerprint);
        match screen.signal.filter(|_| {
            self.config.done_signal && self.host.goal_brief.is_none() && is_from_this_run
        })? {
            Claim::Done => Some(StopReason::DoneSignal),
            Claim::Blocked => Some(StopReason::BlockedSignal),
        }
    }

    pub(super) fn settle_bounds(&mut self) {
        let deadline = self
            .deadline()
            .map(|(at, _)| at)
            .filter(|at| *at > self.now);
        if self.state.timers.get(&Timer::Deadline) != deadline.as_ref() {
            self.cancel(Timer::Deadline);
        }
        self.keep(Timer::Deadline, deadline);
        self.settle_background();

        // A cycle in progress completes, and so does a turn that would die with the run, but neither waits for help.
        let turn_would_die = self.host.owns_agent && self.state.screen.state == AgentState::Working;
        let is_stuck = self.state.attention.is_some()
            || self
                .state
                .trouble
                .as_ref()
                .is_some_and(|it| it.due.is_some());
        if let Some(reason) = self
            .passed_deadline()
            .filter(|_| is_stuck || self.state.cycle.is_none() && !turn_would_die)
        {
            self.stop(reason);
        }
    }

    pub(super) fn waits_for_background(&self) -> bool {
        self.state.screen.background > self.state.background_tolerated
    }

    fn settle_background(&mut self) {
        let at_prompt = self.state.screen.is_at_prompt();
        if at_prompt {
            self.state.background_tolerated = self
                .state
                .background_tolerated
                .min(self.state.screen.background);
        }
        let waiting = at_prompt && self.waits_for_background();
        self.state.background_since =
            waiting.then(|| self.state.background_since.unwrap_or(self.now));
        self.keep(
            Timer::Background,
            self.state
                .background_since
                .map(|since| since + self.config.background_wait),
        );
    }

    pub(super) fn on_work_tree(&mut self, fingerprint: Option<&str>) {
        // A driver that starts again measures in the middle of a cycle, which says nothing about that cycle.
        if self.state.work_tree.is_some()
            && self.state.work_tree_cycle == self.state.cycles_completed
        {
            return;
        }
        self.state.work_tree_cycle = self.state.cycles_completed;
        let unchanged = fingerprint.is_some() && self.state.work_tree.as_deref() == fingerprint;
        self.state.idle_cycles = if unchanged {
            self.state.idle_cycles.saturating_add(1)
        } else {
            0
        };
        self.state.work_tree = fingerprint.map(str::to_owned);
    }

    pub(super) fn on_context(&mut self, used: u64, size: Option<u64>) {
        self.state.context_percent = used
            .saturating_mul(100)
            .checked_div(size.unwrap_or(self.config.context_size));
    }
}

impl super::State {
    /// Cycles in a row that left the work tree as it was.
    pub fn idle_cycles(&self) -> u32 {
        self.idle_cycles
    }

    /// How full the context is, if that is known for the newest turn.
    pub fn context_percent(&self) -> Option<u64> {
        self.context_percent
    }
}
