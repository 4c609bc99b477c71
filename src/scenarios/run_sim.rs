//! Plays a whole session on a virtual clock, with agents, checks and git that do what they are asked.

use std::collections::VecDeque;

use super::prelude::*;
use crate::policy::backlog::{BacklogEvent, Chore, ChoreResult, StartPoint};
use crate::policy::goal::{CheckResult, Checked, Examination, GoalEvent, Judgement, Retry, Ruling};
use crate::policy::kickstart::Briefing;
use crate::session::{Input, Session, Setup, Takeover};
use crate::time::Timestamp;
use crate::verdict::Claim;

/// Something that was typed at an agent.
#[derive(Clone, Debug)]
pub struct Typed {
    pub at: Timestamp,
    pub job: usize,
    pub agent: usize,
    pub step: Step,
    pub text: String,
}

/// The events with which a turn of work ends.
type TurnScript = Box<dyn FnMut(&Typed) -> Vec<Event>>;

pub struct RunSim {
    pub session: Session,
    pub setup: Setup,
    pub now: Timestamp,
    pub typed: Vec<Typed>,
    pub events: Vec<Notice>,
    pub chores: Vec<Chore>,
    pub verified_at: Vec<Timestamp>,
    pub turn: TurnScript,
    /// The verifier's next answers. After them it passes.
    pub verdicts: VecDeque<(Ruling, Option<Retry>)>,
    /// The next results of a commit. After them it succeeds.
    pub commits: VecDeque<ChoreResult>,
    /// Inputs that are on their way, each with its time and its job.
    coming: Vec<(Timestamp, usize, Input)>,
}

pub fn shown(screen: Verdict) -> Event {
    Event::Screen(screen.into())
}

pub fn claimed() -> Vec<Event> {
    vec![shown(Verdict {
        signal: Some(Claim::Done),
        ..idle()
    })]
}

impl RunSim {
    pub fn new(session: Session, agents: usize, assignments: &[&str]) -> Self {
        let Sim { settings, now, .. } = Sim::new(assignments);
        let host = Host {
            owns_agent: true,
            watches_files: true,
            is_live: true,
            init_command: None,
            started_at: Some(now),
            ..Host::default()
        };
        let agents = (1..=agents)
            .map(|number| format!("agent-{number}"))
            .collect();
        Self {
            session,
            setup: Setup {
                settings,
                host,
                agents,
                ..Setup::default()
            },
            now,
            typed: Vec::new(),
            events: Vec::new(),
            chores: Vec::new(),
            verified_at: Vec::new(),
            turn: Box::new(|_| vec![shown(idle())]),
            verdicts: VecDeque::new(),
            commits: VecDeque::new(),
            coming: Vec::new(),
        }
    }

    /// Sets a run without a backlog going.
    pub fn open(&mut self, task: &str) {
        self.setup.task = Some(task.into());
        self.feed(0, self.session.opening(Some(task)));
        self.feed(0, shown(idle()));
    }

    fn later(&mut self, seconds: u64, job: usize, input: impl Into<Input>) {
        self.coming
            .push((self.now + Period::seconds(seconds), job, input.into()));
    }

    /// The session is saved and loaded before each input, so that every test is also one of its stored form.
    pub fn feed(&mut self, job: usize, input: impl Into<Input>) -> Option<Result<String, String>> {
        let loaded = serde_json::from_str(&serde_json::to_string(&self.session).unwrap()).unwrap();
        assert_eq!(self.session, loaded);
        let effects = self.session.step(&self.setup, self.now, job, &input.into());
        assert_none!(effects.events, Notice::Unsettled);
        self.events.extend(effects.news());
        for action in effects.actions {
            self.act(job, action);
        }
        for examination in effects.examinations {
            self.examine(job, examination);
        }
        for order in effects.chores {
            let result = match &order.chore {
                Chore::Begin => ChoreResult::Begun {
                    folder: "/work".into(),
                    start: StartPoint::default(),
                },
                Chore::Rebase { .. } => ChoreResult::Rebased { moved: false },
                Chore::Commit { .. } => self
                    .commits
                    .pop_front()
                    .unwrap_or(ChoreResult::Committed { commits: vec![] }),
                Chore::Land { .. } => ChoreResult::Committed { commits: vec![] },
                Chore::Park { .. } => ChoreResult::Parked {
                    branch: Some("parked".into()),
                },
                _ => ChoreResult::Passed,
            };
            self.chores.push(order.chore);
            self.later(
                1,
                job,
                BacklogEvent::ChoreDone {
                    ticket: order.ticket,
                    result,
                },
            );
        }
        effects.reply
    }

    fn act(&mut self, job: usize, action: Action) {
        let ticket = Some(action.ticket());
        let delivered = |screen: Verdict| Event::Sent {
            ticket,
            outcome: SendOutcome::Delivered,
            reason: String::new(),
            screen: Some(screen.into()),
        };
        match action {
            Action::Type { step, text, .. } => {
                let typed = Typed {
                    at: self.now,
                    job,
                    agent: self.session.jobs[job].agent,
                    step,
                    text,
                };
                self.later(
                    0,
                    job,
                    delivered(if step == Step::Clear {
                        idle()
                    } else {
                        working()
                    }),
                );
                let ending = match step {
                    Step::Clear => Vec::new(),
                    Step::Update => vec![
                        Event::Files(Files {
                            hand_off: Some(self.now.to_string()),
                            has_memory: false,
                        }),
                        shown(idle()),
                    ],
                    _ => (self.turn)(&typed),
                };
                for event in ending {
                    self.later(if step == Step::Update { 10 } else { 240 }, job, event);
                }
                self.typed.push(typed);
            }
            Action::Decline { .. } => self.later(
                0,
                job,
                delivered(Verdict {
                    interrupted: true,
                    ..idle()
                }),
            ),
            Action::Press { .. } => {
                // The turn does not come to its own end.
                self.coming.retain(|(_, whose, _)| *whose != job);
                let screen = Verdict {
                    interrupted: true,
                    ..idle()
                };
                self.later(0, job, delivered(screen));
            }
            Action::RestartAgent { .. } => {
                let state = &self.session.jobs[job];
                if state.takeover == Some(Takeover::NeedsBriefing) {
                    let briefing = Briefing {
                        last_reply: state.last_reply.clone(),
                        changes: Some("M lib.rs".into()),
                        hand_off: None,
                    };
                    self.later(0, job, Input::Briefing(briefing));
                }
                self.later(0, job, Event::AgentRestarted { resumed: false });
                self.later(2, job, shown(idle()));
            }
            _ => panic!("unexpected {action:?}"),
        }
    }

    /// A check passes unless it is `false`.
    fn examine(&mut self, job: usize, examination: Examination) {
        match examination {
            Examination::Check { ticket } => {
                let result = |command: &String| {
                    let verdict = if command == "false" {
                        Ruling::Fail
                    } else {
                        Ruling::Pass
                    };
                    CheckResult {
                        command: command.clone(),
                        verdict,
                        end: "ended".into(),
                        output: "its output".into(),
                    }
                };
                let results = self.session.jobs[job]
                    .goal
                    .as_ref()
                    .unwrap()
                    .goal
                    .checks
                    .iter()
                    .map(result)
                    .collect();
                let checked = Checked {
                    results,
                    work_tree: [Some("same".into()), Some("same".into())],
                };
                self.later(5, job, GoalEvent::Checked { ticket, checked });
            }
            Examination::Verify { ticket, .. } => {
                self.verified_at.push(self.now);
                let (verdict, retry) = self.verdicts.pop_front().unwrap_or((Ruling::Pass, None));
                self.later(
                    5,
                    job,
                    GoalEvent::Verified {
                        ticket,
                        judgement: Judgement {
                            verdict,
                            details: "so it is".into(),
                        },
                        retry,
                    },
                );
            }
            Examination::Cancel { .. } => {}
        }
    }

    /// What the supervisor does by itself: it starts an agent that is needed, and ends one whose job has stopped.
    fn tend_agents(&mut self) {
        for job in 0..self.session.jobs.len() {
            let state = &self.session.jobs[job];
            if self.session.needs_agent(job) && state.machine.started_at.is_none() {
                self.feed(job, Event::Start {});
                self.later(2, job, shown(idle()));
            } else if state.machine.stop_reason.is_some()
                && !state.agent_has_ended
                && !self.session.has_stopped()
            {
                self.feed(job, Input::AgentEnded);
            }
        }
    }

    #[track_caller]
    pub fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..5000 {
            if is_done(self) {
                return;
            }
            assert!(
                !self.session.has_stopped(),
                "it stopped early: {:?}",
                self.session.ending()
            );
            self.tend_agents();
            let coming = self
                .coming
                .iter()
                .enumerate()
                .map(|(place, (at, ..))| (*at, place))
                .min();
            let wake = (0..self.session.jobs.len())
                .filter_map(|job| Some((self.session.wake_at(job)?, job)))
                .min();
            match (coming, wake) {
                _ if self.session.has_stopped() => {}
                (Some((at, place)), wake) if wake.is_none_or(|(wake, _)| at <= wake) => {
                    let (_, job, input) = self.coming.remove(place);
                    self.now = self.now.max(at);
                    self.feed(job, input);
                }
                (_, Some((at, job))) => {
                    self.now = self.now.max(at);
                    self.feed(job, Event::Tick {});
                }
                _ => panic!("stalled: {:#?}", self.session),
            }
        }
        panic!("no end: {:#?}", self.session);
    }

    #[track_caller]
    pub fn finish(&mut self) -> StopReason {
        self.play_until(|sim| sim.session.has_stopped());
        self.session.stop_reason().unwrap()
    }

    pub fn steps(&self) -> Vec<Step> {
        self.typed.iter().map(|it| it.step).collect()
    }

    pub fn calls(&self) -> Vec<Attention> {
        let reason = |notice: &Notice| {
            if let Notice::NeedsPerson { reason, .. } = notice {
                Some(*reason)
            } else {
                None
            }
        };
        self.events.iter().filter_map(reason).collect()
    }
}
