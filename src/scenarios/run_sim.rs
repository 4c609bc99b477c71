//! Plays a whole session on a virtual clock, with agents, checks and git that do what they are asked.

use std::collections::{BTreeSet, VecDeque};

use super::prelude::*;
use super::workbench::success_of;
use crate::policy::goal::{CheckResult, Evidence, Goal, Judged, Judgement, Retry, Round, Ruling};
use crate::policy::kickstart::Briefing;
use crate::policy::work::{Chore, ChoreResult};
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
    /// The jobs whose agents are running.
    agents: BTreeSet<usize>,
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
            agents: BTreeSet::new(),
            coming: Vec::new(),
        }
    }

    /// Sets a run without a backlog going.
    pub fn open(&mut self, task: &str) {
        self.setup.task = Some(task.into());
        self.agents.insert(0);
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
        for order in effects.chores {
            let (seconds, result) = match &order.chore {
                Chore::Judge { round, goal, .. } => {
                    (5, ChoreResult::Judged(self.judge(*round, goal)))
                }
                chore @ Chore::Commit { .. } => {
                    (1, self.commits.pop_front().unwrap_or(success_of(chore)))
                }
                chore => (1, success_of(chore)),
            };
            self.chores.push(order.chore);
            let done = Input::ChoreDone {
                ticket: order.ticket,
                result,
                notes: Vec::new(),
            };
            self.later(seconds, order.job.unwrap_or(0), done);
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
    fn judge(&mut self, round: Round, goal: &Goal) -> Judged {
        let result = |command: &String| CheckResult {
            command: command.clone(),
            verdict: if command == "false" {
                Ruling::Fail
            } else {
                Ruling::Pass
            },
            end: "ended".into(),
            output: "its output".into(),
        };
        let evidence = Evidence {
            checks: goal.checks.iter().map(result).collect(),
            work_tree: [Some("same".into()), Some("same".into())],
            ..Evidence::default()
        };
        let (by, judgement, retry) = match round {
            Round::Checks => ("checks", evidence.judgement_of_checks(), None),
            Round::Verifier => {
                self.verified_at.push(self.now);
                let (verdict, retry) = self.verdicts.pop_front().unwrap_or((Ruling::Pass, None));
                let details = "so it is".into();
                ("verifier", Judgement { verdict, details }, retry)
            }
        };
        Judged {
            by: by.into(),
            judgement,
            retry,
            evidence,
        }
    }

    /// What the supervisor does by itself: it starts an agent that is needed, and ends one whose job has stopped.
    fn tend_agents(&mut self) {
        for job in 0..self.session.jobs.len() {
            if self.session.needs_agent(job) && self.agents.insert(job) {
                match self.session.jobs[job].machine.started_at {
                    None => self.feed(job, Event::Start {}),
                    Some(_) => self.feed(job, Event::AgentRestarted { resumed: false }),
                };
                self.later(2, job, shown(idle()));
            } else if self.session.awaits_agents_end(job) {
                self.agents.remove(&job);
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
