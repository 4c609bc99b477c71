//! Drives the machine as `run` does, but jumps the clock to `wake_at`.

use super::prelude::*;
use crate::policy::goal::Goal;
use crate::policy::kickstart::Kickstart;
use crate::policy::night;
use crate::policy::work::{Attempt, Terms};
use crate::settings::Settings;
use crate::time::Timestamp;

/// More wake-ups than this in one wait are a busy loop.
const MAX_STEPS: usize = 2000;

pub const CYCLE: [Step; 4] = [Step::Update, Step::Clear, Step::Init, Step::Kickstart];

macro_rules! assert_some {
    ($items:expr, $($pattern:tt)+) => {
        assert!($items.iter().any(|it| matches!(it, $($pattern)+)), "no {} in {:#?}", stringify!($($pattern)+), $items)
    };
}

macro_rules! assert_none {
    ($items:expr, $($pattern:tt)+) => {
        assert_eq!($items.iter().find(|it| matches!(it, $($pattern)+)), None)
    };
}

pub(super) use {assert_none, assert_some};

#[derive(Clone, Debug)]
pub struct Sim {
    pub state: State,
    pub settings: Settings,
    pub host: Host,
    pub supply: Supply,
    /// What `--prompt` gave.
    pub task: Option<String>,
    /// With one, the test answers each `turn_ended` itself.
    pub goal: Option<Goal>,
    pub now: Timestamp,
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    pub wake_at: Option<Timestamp>,
}

impl Sim {
    /// A started machine with these `KEY=VALUE` settings.
    pub fn new(assignments: &[&str]) -> Self {
        let mut settings = Settings::default();
        assignments
            .iter()
            .for_each(|it| drop(settings.assign(it).unwrap()));
        let (state, host, now) = (
            State::default(),
            Host::default(),
            "2026-01-15T22:00:00Z".parse().unwrap(),
        );
        let mut sim = Self {
            state,
            settings,
            host,
            supply: Supply::default(),
            task: None,
            goal: None,
            now,
            actions: Vec::new(),
            events: Vec::new(),
            wake_at: None,
        };
        sim.feed(Event::Start {});
        sim
    }

    /// A machine that has just entered `phase` in its first cycle.
    pub fn at(phase: Phase, assignments: &[&str]) -> Self {
        let mut sim = Self::new(assignments);
        sim.reach(phase);
        sim
    }

    pub fn set_goal(&mut self, sentence: &str) {
        self.goal = Some(Goal::draft(sentence, Vec::new()).unwrap());
    }

    pub fn feed(&mut self, event: Event) -> Output {
        let config = &self.settings.machine;
        let kickstart = Kickstart {
            task: self.task.as_deref(),
            ..Kickstart::plain(config)
        };
        let policy = &Terms {
            work: Some(&Attempt::toward(self.goal.clone())),
            kickstart,
            keeps_asking: false,
        };
        let surroundings = Surroundings {
            config,
            host: &self.host,
            policy,
            supply: self.supply,
        };
        let step = if self.goal.is_some() {
            step
        } else {
            night::step
        };
        let output = step(&mut self.state, surroundings, self.now, &event);
        assert_none!(output.events, Notice::Unsettled);
        self.actions.extend(output.actions.iter().cloned());
        self.events.extend(output.events.iter().cloned());
        self.wake_at = output.wake_at;
        output
    }

    pub fn show(&mut self, screen: Verdict) -> Output {
        self.feed(Event::Screen(Box::new(screen)))
    }

    pub fn set(&mut self, assignment: &str) {
        let keys = self.settings.assign(assignment).unwrap();
        self.feed(Event::Reconfigured { keys });
    }

    pub fn stop(&mut self) {
        self.feed(Event::Stop {
            reason: StopReason::Requested,
        });
    }

    pub fn ticket(&self) -> u64 {
        self.actions.last().unwrap().ticket()
    }

    /// Reports on the newest action.
    pub fn sent(&mut self, outcome: SendOutcome, screen: Option<Verdict>) -> Output {
        let (ticket, screen) = (Some(self.ticket()), screen.map(Box::new));
        self.feed(Event::Sent {
            ticket,
            outcome,
            reason: "the pane said so".into(),
            screen,
        })
    }

    /// Answers the newest AI check.
    pub fn answer(&mut self, verdict: AiVerdict) -> Output {
        self.feed(Event::AiResult {
            ticket: self.ticket(),
            verdict,
            reason: "it looks so".into(),
        })
    }

    /// Wakes the machine on time until `is_done`, for at most `period`. Returns the milliseconds that passed.
    #[track_caller]
    fn run(&mut self, period: Period, is_done: impl Fn(&Self) -> bool) -> Option<u64> {
        let (start, end) = (self.now, self.now + period);
        for _ in 0..MAX_STEPS {
            if is_done(self) {
                return Some(Period::between(start, self.now).as_millis());
            }
            let Some(wake_at) = self.wake_at.filter(|at| *at <= end) else {
                self.now = end;
                return None;
            };
            self.now = self.now.max(wake_at);
            self.feed(Event::Tick {});
        }
        panic!("the machine spins: {:#?}", self.state);
    }

    #[track_caller]
    pub fn wait(&mut self, period: &str) {
        self.run(period.parse().unwrap(), |_| false);
    }

    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> u64 {
        let Some(millis) = self.run(Period::minutes(48 * 60), is_done) else {
            panic!("stalled: {:#?}", self.state)
        };
        millis
    }

    /// The next action, and the milliseconds until it.
    #[track_caller]
    pub fn next(&mut self) -> (Action, u64) {
        let count = self.actions.len();
        let millis = self.until(|sim| sim.actions.len() > count);
        (self.actions[count].clone(), millis)
    }

    /// The milliseconds until the next action, which must type this step.
    #[track_caller]
    pub fn types(&mut self, expected: Step) -> u64 {
        let (action, millis) = self.next();
        assert!(
            matches!(action, Action::Type { step, .. } if step == expected),
            "{action:?} is not {expected:?}"
        );
        millis
    }

    #[track_caller]
    pub fn does_nothing_for(&mut self, period: &str) {
        let count = self.actions.len();
        self.wait(period);
        assert_eq!(self.actions[count..], []);
    }

    /// The agent works for two seconds, and comes to rest at `end`.
    pub fn turn(&mut self, end: Verdict) {
        self.show(working());
        self.wait("2s");
        self.show(end);
    }

    /// Plays an agent and a checker that do all that is asked.
    #[track_caller]
    pub fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..MAX_STEPS {
            if is_done(self) {
                return;
            }
            let is_answered = self.events.iter().rev().find_map(|it| match it {
                Notice::StepSent { .. } => Some(false),
                Notice::StepDelivered { .. } | Notice::SendFailed { .. } => Some(true),
                _ => None,
            });
            match self.state.phase() {
                AiChecking => drop(self.answer(AiVerdict::Idle)),
                WaitingUpdate | WaitingInit | WaitingKickstart if is_answered == Some(false) => {
                    self.turn(idle())
                }
                WaitingClear => drop(self.show(idle())),
                _ if !self.state.screen.is_free() => drop(self.show(idle())),
                _ => {
                    self.now = self.now.max(self.wake_at.expect("a wake-up"));
                    self.feed(Event::Tick {});
                }
            }
        }
        panic!("no end: {:#?}", self.state);
    }

    #[track_caller]
    pub fn reach(&mut self, phase: Phase) {
        self.play_until(|sim| sim.state.phase() == phase);
    }

    #[track_caller]
    pub fn finish_cycle(&mut self) {
        let completed = self.state.cycles_completed();
        self.play_until(|sim| sim.state.cycles_completed() > completed);
    }

    fn picked<T>(&self, pick: impl Fn(&Notice) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(pick).collect()
    }

    pub fn phases(&self) -> Vec<Phase> {
        self.picked(|it| {
            if let Notice::StateChanged { to, .. } = it {
                Some(*to)
            } else {
                None
            }
        })
    }

    pub fn steps_sent(&self) -> Vec<Step> {
        self.picked(|it| {
            if let Notice::StepSent { step } = it {
                Some(*step)
            } else {
                None
            }
        })
    }

    pub fn steps_completed(&self) -> Vec<Step> {
        self.picked(|it| {
            if let Notice::StepCompleted { step } = it {
                Some(*step)
            } else {
                None
            }
        })
    }

    pub fn calls(&self) -> Vec<Attention> {
        self.picked(|it| {
            if let Notice::NeedsPerson { reason, .. } = it {
                Some(*reason)
            } else {
                None
            }
        })
    }

    /// The text of the newest action.
    pub fn text(&self) -> String {
        let Some(Action::Type { text, .. }) = self.actions.last() else {
            panic!("nothing was typed")
        };
        text.clone()
    }

    /// Milliseconds.
    pub fn left(&self, timer: Timer) -> Option<u64> {
        self.state
            .timers
            .get(&timer)
            .map(|at| Period::between(self.now, *at).as_millis())
    }

    /// Without the run's deadline.
    pub fn timers(&self) -> Vec<Timer> {
        self.state
            .timers
            .keys()
            .copied()
            .filter(|it| *it != Timer::Deadline)
            .collect()
    }
}
