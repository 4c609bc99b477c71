//! The respawn machine and a goal's machine, stepped as one. `run` drives this, and `replay` drives it again.

pub mod history;
pub mod journal;
pub mod replay;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::detect::Profile;
use crate::machine::{
    self, Action, Direction, Event, Host, Notice, Output, Phase, State, StopReason,
};
use crate::policy::goal::{self, Effect, Job, Pursuit, Status};
use crate::settings::Settings;
use crate::text::one_line;
use crate::time::Timestamp;
use crate::verdict::name_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    pub host: Host,
}

impl Setup {
    /// Takes the agent's own commands from its profile.
    pub fn adopt(&mut self, profile: &Profile) {
        self.host.clear_command.clone_from(&profile.commands.clear);
        self.host.init_command.clone_from(&profile.commands.init);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Machine(Event),
    Goal(goal::Event),
}

impl From<Event> for Input {
    fn from(event: Event) -> Self {
        Self::Machine(event)
    }
}

#[derive(Debug, Default)]
pub struct Effects {
    pub actions: Vec<Action>,
    pub events: Vec<Notice>,
    pub jobs: Vec<Job>,
}

impl Effects {
    /// The events without the timers' comings and goings.
    pub fn news(&self) -> Vec<Notice> {
        use Notice::{TimerCancelled, TimerCompleted, TimerStarted};
        let is_news = |it: &&Notice| {
            !matches!(
                it,
                TimerStarted { .. } | TimerCancelled { .. } | TimerCompleted { .. }
            )
        };
        self.events.iter().filter(is_news).cloned().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub machine: State,
    pub goal: Option<Pursuit>,
}

impl Session {
    pub fn new(goal: Option<goal::Goal>) -> Self {
        Self {
            machine: State::new(),
            goal: goal.map(Pursuit::approved),
        }
    }

    /// The event that sets a new session going.
    pub fn opening(&self, task: Option<&str>) -> Event {
        let brief = self
            .goal
            .as_ref()
            .map(|goal| goal.brief(task.unwrap_or_default()));
        brief
            .or(task.map(String::from))
            .map_or(Event::Start {}, |text| Event::Prompt { text })
    }

    pub fn has_stopped(&self) -> bool {
        self.machine.phase == Phase::Stopped
    }

    /// Whether the run did what it was started for.
    pub fn has_succeeded(&self) -> bool {
        match &self.goal {
            Some(goal) => goal.status == Status::Complete,
            None => self.machine.stop_reason.is_some_and(StopReason::is_finish),
        }
    }

    /// Why it has stopped, in words.
    pub fn ending(&self) -> Option<String> {
        let reason = self.machine.stop_reason?;
        Some(match &self.goal {
            Some(goal) if reason == StopReason::GoalNotMet => {
                format!(
                    "{reason}: {}",
                    one_line(
                        goal.reason.as_deref().unwrap_or("a person cancelled it"),
                        400
                    )
                )
            }
            Some(goal) if goal.status != Status::Complete => {
                format!("{reason}, and the goal is not met")
            }
            _ => reason.to_string(),
        })
    }

    pub fn step(&mut self, setup: &Setup, now: Timestamp, input: &Input) -> Effects {
        let mut effects = Effects::default();
        let mut answers = VecDeque::from(self.apply(setup, now, input, &mut effects));
        while let Some(answer) = answers.pop_front() {
            answers.extend(self.apply(setup, now, &answer, &mut effects));
        }
        effects
    }

    /// Returns what one machine has to say to the other.
    fn apply(
        &mut self,
        setup: &Setup,
        now: Timestamp,
        input: &Input,
        effects: &mut Effects,
    ) -> Vec<Input> {
        let config = &setup.settings.machine;
        match (input, &mut self.goal) {
            (Input::Machine(event), goal) => {
                let goal_brief = goal
                    .as_ref()
                    .map(|goal| goal.brief(&config.filled(&config.kickstart_prompt)));
                let host = Host {
                    goal_brief,
                    ..setup.host.clone()
                };
                let Output {
                    mut actions,
                    events,
                    ..
                } = machine::step(&mut self.machine, config, &host, now, event);
                let turn_ended = actions
                    .extract_if(.., |action| matches!(action, Action::TurnEnded { .. }))
                    .count()
                    > 0;
                effects.actions.extend(actions);
                effects.events.extend(events);
                let (signal, context_percent) =
                    (self.machine.screen.signal, self.machine.context_percent());
                match goal {
                    Some(_) if turn_ended => vec![Input::Goal(goal::Event::TurnSettled {
                        signal,
                        context_percent,
                    })],
                    Some(goal)
                        if goal.is_settled() && self.machine.awaiting_direction.is_none() =>
                    {
                        Vec::from_iter(
                            (goal.status != Status::Complete)
                                .then_some(Input::Goal(goal::Event::TurnStarted)),
                        )
                    }
                    _ => Vec::new(),
                }
            }
            (Input::Goal(event), Some(goal)) => {
                let steps = goal.step(&setup.settings, now, event);
                let direct = |direction| {
                    self.machine
                        .awaiting_direction
                        .map(|ticket| Event::Direct { ticket, direction })
                };
                let answer = |effect| match effect {
                    Effect::Prompt(text) => direct(Direction::Prompt(text)),
                    Effect::Cycle => direct(Direction::Cycle),
                    Effect::End if goal.status == Status::Complete => Some(Event::Stop {
                        reason: StopReason::GoalMet,
                    }),
                    Effect::End => Some(Event::Stop {
                        reason: StopReason::GoalNotMet,
                    }),
                    Effect::Job(job) => {
                        effects.jobs.push(job);
                        None
                    }
                    Effect::Announce(status, message) => {
                        effects.events.push(Notice::Goal {
                            status: name_of(&status),
                            message: one_line(&message, 500),
                        });
                        None
                    }
                };
                steps
                    .into_iter()
                    .filter_map(answer)
                    .map(Input::Machine)
                    .collect()
            }
            (Input::Goal(_), None) => Vec::new(),
        }
    }
}
