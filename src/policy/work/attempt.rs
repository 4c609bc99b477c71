//! What is remembered about one job's work on one item. Runs and journals store these types as they are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::chore::{Chore, StartPoint, TaskAt};
use super::effort::Effort;
use super::message::commit_message;
use super::stage::{Ending, Landing, Stage};
use crate::policy::backlog::{Backlog, TaskList};
use crate::policy::caps::is_reached;
use crate::policy::goal::{Evidence, Goal, Judgement, Round, prompts};
use crate::settings::Settings;
use crate::text::head;
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub stage: Stage,
    /// The ticket of the stage's chore, once that has been ordered.
    pub ticket: Option<u64>,
    /// Without a goal there are no gates. A task has its goal from the stage `Start` on.
    pub goal: Option<Goal>,
    /// Without a task nothing lands.
    pub task: Option<TaskWork>,
    /// What a person has asked for. It takes effect when the turn is over.
    pub request: Option<GoalRequest>,
    /// The edit in `request` has been approved already.
    pub is_edit_approved: bool,
    pub word: Option<AgentWord>,
    /// What the gates have found since the last turn.
    pub evidence: Evidence,
    /// That of the last round of checks, if it has passed.
    pub passed: Option<Evidence>,
    /// The end of the agent's last reply.
    pub reply: Option<String>,
    /// The agent has been told once of a file that must never be committed.
    pub was_warned: bool,
    /// Why the work did not pass the last time.
    pub feedback: Option<String>,
    pub verdicts: Vec<PastVerdict>,
    pub effort: Effort,
}

/// The part of an attempt that only a task has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskWork {
    /// Its place in the list.
    pub place: usize,
    /// Checks that all tasks share were green before, so without the verifier they prove nothing alone.
    pub has_own_check: bool,
    pub start: StartPoint,
    /// The git tree of its newest candidate.
    pub candidate: String,
    /// Those of the agent's own commits.
    pub subjects: Vec<String>,
    /// Its commit, once the hooks have let that be made.
    pub commit: Option<String>,
    /// What of the person's is in its way, and how often it has been tried since.
    pub obstacle: Option<(String, u32)>,
    /// A person has asked to skip it.
    pub is_withdrawn: bool,
    /// How many of its dialogs were declined.
    pub declines: u32,
    /// How often a hook or a check has sent it back while it was landing.
    pub refusals: u32,
    pub rebases: u32,
    /// How often the verifier was asked for another commit message.
    pub rewordings: u32,
    /// The profile of the agent that has had the last turn.
    pub agent: String,
    pub conflicted: Vec<String>,
}

/// What a person asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GoalRequest {
    Pause,
    /// This also approves an edit.
    Resume,
    Cancel,
    Edit(Goal),
}

/// What the agent has said about the goal during its turn. The later of two words stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentWord {
    Done(String),
    Blocked(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastVerdict {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// `checks`, `verifier`, or `commit` for a task that was sent back.
    pub by: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// A plain night.
impl Default for Attempt {
    fn default() -> Self {
        Self {
            stage: Stage::Work,
            ticket: None,
            goal: None,
            task: None,
            request: None,
            is_edit_approved: false,
            word: None,
            evidence: Evidence::default(),
            passed: None,
            reply: None,
            was_warned: false,
            feedback: None,
            verdicts: Vec::new(),
            effort: Effort::default(),
        }
    }
}

impl Attempt {
    /// Starting a run with a goal is its approval. Without one this is a plain night.
    pub fn toward(goal: Option<Goal>) -> Self {
        Self {
            goal,
            ..Self::default()
        }
    }

    pub fn at_task(place: usize) -> Self {
        Self {
            stage: Stage::Prepare,
            task: Some(TaskWork {
                place,
                ..TaskWork::default()
            }),
            ..Self::default()
        }
    }

    pub fn enter(&mut self, stage: Stage) {
        log::debug!("the work goes from {:?} to {stage:?}", self.stage);
        self.stage = stage;
        self.ticket = None;
    }

    /// The place of its task, while that is under way.
    pub fn running_place(&self) -> Option<usize> {
        let task = self.task.as_ref()?;
        (!self.stage.has_ended()).then_some(task.place)
    }

    /// All that an agent with an empty context needs to know of the goal.
    pub fn brief(&self, lead: &str) -> Option<String> {
        let goal = self.goal.as_ref()?;
        Some(prompts::brief(goal, lead, self.feedback.as_deref()))
    }

    /// Why the goal is paused or was given up.
    pub fn reason(&self) -> Option<&str> {
        match &self.stage {
            Stage::Pause { is_edited: false } => Some("a person paused it"),
            Stage::Park(Ending::Held { reason }) | Stage::End(Ending::Held { reason }) => {
                Some(reason)
            }
            Stage::Park(ending) | Stage::End(ending) => ending.failure(),
            _ => None,
        }
    }

    /// So many of a task's dialogs were declined that it is to be given up.
    pub fn keeps_asking(&self, settings: &Settings) -> bool {
        let declines = self.task.as_ref().map_or(0, |task| task.declines);
        is_reached(declines, settings.max_declines)
    }

    /// What of the person's the task waits for.
    pub fn obstacle(&self) -> Option<&str> {
        let (reason, _) = self.task.as_ref()?.obstacle.as_ref()?;
        (!self.stage.has_ended()).then_some(reason)
    }

    /// When it has a step to take by the clock.
    pub fn wake_at(&self) -> Option<Timestamp> {
        match self.stage {
            Stage::Wait { at, .. } => Some(at),
            _ => self.verify_at(),
        }
    }

    pub fn verify_at(&self) -> Option<Timestamp> {
        match self.stage {
            Stage::AwaitVerifier { at } => Some(at),
            _ => None,
        }
    }

    fn is_working(&self) -> bool {
        self.stage.is_with_agent() && !matches!(self.stage, Stage::Pause { .. })
    }

    pub fn hear_person(&mut self, request: &GoalRequest) {
        if self.goal.is_none() || !self.stage.is_with_agent() {
            return;
        }
        match (request, &self.request) {
            (GoalRequest::Resume, Some(GoalRequest::Edit(_))) => self.is_edit_approved = true,
            (GoalRequest::Resume, _) if self.is_working() => self.request = None,
            _ => {
                self.request = Some(request.clone());
                self.is_edit_approved = false;
            }
        }
    }

    pub fn hear_agent(&mut self, word: &AgentWord) {
        if self.goal.is_some() && self.is_working() {
            self.word = Some(match word {
                AgentWord::Done(result) => AgentWord::Done(head(result, 32_000).into()),
                AgentWord::Blocked(reason) => AgentWord::Blocked(head(reason, 4000).into()),
            });
        }
    }

    pub fn task_at(&self, backlog: &Backlog, list: &TaskList) -> Option<TaskAt> {
        let work = self.task.as_ref()?;
        let task = backlog.task(list, work.place)?;
        Some(TaskAt {
            id: task.id.clone(),
            title: task.title.clone(),
            place: Some(work.place),
            start: work.start.clone(),
            candidate: work.candidate.clone(),
            done: backlog.done_stretches(),
        })
    }

    /// The chore of the present stage, if it has one.
    pub fn chore(&self, backlog: Option<(&Backlog, &TaskList)>) -> Option<Chore> {
        let task = || backlog.and_then(|(backlog, list)| self.task_at(backlog, list));
        let judge = |round| {
            Some(Chore::Judge {
                round,
                goal: self.goal.clone()?,
                claim: match &self.word {
                    Some(AgentWord::Done(result)) => Some(result.clone()),
                    Some(AgentWord::Blocked(_)) | None => self.reply.clone(),
                },
                evidence: self.evidence.clone(),
                passed: if round == Round::Checks {
                    self.passed.clone()
                } else {
                    None
                },
                task: task(),
            })
        };
        Some(match &self.stage {
            Stage::Prepare => {
                let (
                    TaskAt {
                        id, title, place, ..
                    },
                    (backlog, list),
                ) = (task()?, backlog?);
                let origin = backlog.origin_of(list, place?);
                Chore::Prepare { id, title, origin }
            }
            Stage::Capture => Chore::Capture { task: task()? },
            Stage::Check => judge(Round::Checks)?,
            Stage::Verify => judge(Round::Verifier)?,
            Stage::Land(Landing::Rebase) => Chore::Rebase {
                task: task()?,
                conflicted: self.task.as_ref()?.conflicted.clone(),
            },
            Stage::Land(Landing::Recheck) => Chore::Recheck {
                task: task()?,
                checks: self.goal.as_ref()?.checks.clone(),
            },
            Stage::Land(Landing::Commit) => {
                let (task, (backlog, list)) = (task()?, backlog?);
                let listed = backlog.task(list, task.place?)?;
                let message = commit_message(listed, self.task.as_ref()?, &self.evidence);
                Chore::Commit { task, message }
            }
            Stage::Land(Landing::Merge) => Chore::Merge {
                task: task()?,
                commit: self.task.as_ref()?.commit.clone()?,
            },
            Stage::Park(ending) => Chore::Park {
                task: task()?,
                ending: ending.clone(),
            },
            _ => return None,
        })
    }
}
