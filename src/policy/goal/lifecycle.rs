//! The goal's own machine. Nothing takes effect while a turn runs, and then a person's wish comes first.

use serde::{Deserialize, Serialize};

use super::{Checked, Goal, Judgement, Ruling, prompts};
use crate::settings::Settings;
use crate::text::head;
use crate::time::Timestamp;
use crate::verdict::Claim;

const VERDICTS_KEPT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Refining,
    Active,
    Verifying,
    Paused,
    Complete,
    Cancelled,
}

/// What a person asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    Pause,
    /// Also approves a draft.
    Resume,
    Cancel,
    Edit(Goal),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    TurnSettled {
        signal: Option<Claim>,
        context_percent: Option<u64>,
    },
    /// The agent works again, so any evidence being gathered is void.
    TurnStarted,
    Person(Wish),
    Submit(String),
    AgentPause(String),
    Checked {
        ticket: u64,
        checked: Checked,
    },
    Verified {
        ticket: u64,
        judgement: Judgement,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Check { ticket: u64 },
    Verify { ticket: u64, result: Option<String> },
    Cancel { ticket: u64 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Job(Job),
    Prompt(String),
    Cycle,
    Announce(Status, String),
    /// The run is over.
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct PastVerdict {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// `checks` or `verifier`.
    pub by: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

/// A goal, and how far the work on it has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pursuit {
    pub goal: Goal,
    pub status: Status,
    /// Why it is paused.
    pub reason: Option<String>,
    pub pending: Option<Wish>,
    pub verdicts: Vec<PastVerdict>,
    pub turns: u32,
    pub failed_verifications: u32,
    settled: bool,
    /// The pending edit has been approved already.
    edit_approved: bool,
    submission: Option<String>,
    agent_pause: Option<String>,
    feedback: Option<String>,
    last_ticket: u64,
    job: Option<u64>,
    context_percent: Option<u64>,
    turns_since_cycle: u32,
    /// What the last checks left behind.
    fingerprint: Option<String>,
    stalled_turns: u32,
}

impl Pursuit {
    /// Starting a run with a goal is its approval.
    pub fn approved(goal: Goal) -> Self {
        Self {
            goal,
            status: Status::Active,
            reason: None,
            pending: None,
            verdicts: Vec::new(),
            turns: 0,
            failed_verifications: 0,
            settled: false,
            edit_approved: false,
            submission: None,
            agent_pause: None,
            feedback: None,
            last_ticket: 0,
            job: None,
            context_percent: None,
            turns_since_cycle: 0,
            fingerprint: None,
            stalled_turns: 0,
        }
    }

    pub fn brief(&self, lead: &str) -> String {
        prompts::brief(&self.goal, lead, self.feedback.as_deref())
    }

    pub fn is_settled(&self) -> bool {
        self.settled
    }

    pub fn step(&mut self, settings: &Settings, now: Timestamp, event: &Event) -> Vec<Effect> {
        let mut turn = Turn {
            pursuit: self,
            settings,
            now,
            effects: Vec::new(),
        };
        if !matches!(turn.pursuit.status, Status::Complete | Status::Cancelled) {
            turn.apply(event);
        }
        turn.effects
    }
}

struct Turn<'a> {
    pursuit: &'a mut Pursuit,
    settings: &'a Settings,
    now: Timestamp,
    effects: Vec<Effect>,
}

impl Turn<'_> {
    fn apply(&mut self, event: &Event) {
        let it = &mut *self.pursuit;
        let is_working = matches!(it.status, Status::Active | Status::Verifying);
        match event {
            Event::TurnSettled {
                signal,
                context_percent,
            } => {
                (it.settled, it.context_percent) = (true, *context_percent);
                match signal.filter(|_| is_working) {
                    Some(Claim::Done) => drop(
                        it.submission
                            .get_or_insert_with(|| "It says that it is done.".into()),
                    ),
                    Some(Claim::Blocked) => {
                        drop(it.agent_pause.get_or_insert_with(|| "it is blocked".into()))
                    }
                    None => {}
                }
                self.settle();
            }
            Event::TurnStarted => {
                it.settled = false;
                self.cancel_job();
            }
            Event::Person(Wish::Resume) if matches!(it.pending, Some(Wish::Edit(_))) => {
                it.edit_approved = true
            }
            Event::Person(Wish::Resume) if is_working => it.pending = None,
            Event::Person(wish) => {
                (it.pending, it.edit_approved) = (Some(wish.clone()), false);
                self.settle();
            }
            // The later of the agent's two words stands.
            Event::Submit(result) if is_working => {
                (it.submission, it.agent_pause) = (Some(head(result, 32_000).into()), None);
            }
            Event::AgentPause(reason) if is_working => {
                (it.submission, it.agent_pause) = (None, Some(head(reason, 4000).into()));
            }
            Event::Checked { ticket, checked }
                if it.job == Some(*ticket) && it.status == Status::Active =>
            {
                self.on_checked(checked);
            }
            Event::Verified { ticket, judgement }
                if it.job == Some(*ticket) && it.status == Status::Verifying =>
            {
                it.failed_verifications = it
                    .failed_verifications
                    .saturating_add(u32::from(judgement.verdict == Ruling::Fail));
                self.on_judgement("verifier", judgement);
            }
            _ => {}
        }
    }

    fn announce(&mut self, status: Status, message: impl Into<String>) {
        self.pursuit.status = status;
        self.effects.push(Effect::Announce(status, message.into()));
    }

    fn start_job(&mut self, job: impl FnOnce(u64) -> Job) {
        self.pursuit.last_ticket = self.pursuit.last_ticket.wrapping_add(1);
        self.pursuit.job = Some(self.pursuit.last_ticket);
        self.effects
            .push(Effect::Job(job(self.pursuit.last_ticket)));
    }

    fn cancel_job(&mut self) {
        if let Some(ticket) = self.pursuit.job.take() {
            self.pursuit.status = Status::Active;
            self.effects.push(Effect::Job(Job::Cancel { ticket }));
        }
    }

    fn settle(&mut self) {
        if !self.pursuit.settled {
            return;
        }
        self.cancel_job();
        if let Some(wish) = self.pursuit.pending.take() {
            return self.grant(wish);
        }
        match self.pursuit.agent_pause.take() {
            _ if self.pursuit.status != Status::Active => {}
            Some(reason) => self.give_up(format!("the agent paused it: {reason}")),
            None => self.start_job(|ticket| Job::Check { ticket }),
        }
    }

    fn grant(&mut self, wish: Wish) {
        let it = &mut *self.pursuit;
        (it.submission, it.agent_pause) = (None, None);
        match wish {
            Wish::Pause => {
                it.reason = Some("a person paused it".into());
                self.announce(Status::Paused, "`codeman goal resume` carries on");
            }
            Wish::Cancel => {
                self.announce(Status::Cancelled, "a person cancelled it");
                self.effects.push(Effect::End);
            }
            Wish::Edit(goal) => {
                (it.goal, it.feedback) = (goal, None);
                let is_approved = std::mem::take(&mut it.edit_approved);
                self.announce(
                    Status::Refining,
                    "`codeman goal resume` approves the new goal",
                );
                if is_approved {
                    self.grant(Wish::Resume);
                }
            }
            Wish::Resume => {
                (it.turns, it.stalled_turns, it.failed_verifications) = (0, 0, 0);
                (it.reason, it.fingerprint, it.settled) = (None, None, false);
                self.announce(Status::Active, "a person resumed it");
                self.effects.push(Effect::Prompt(self.pursuit.brief("")));
            }
        }
    }

    fn on_checked(&mut self, checked: &Checked) {
        let judgement = checked.judgement();
        let (it, [found, left]) = (&mut *self.pursuit, checked.fingerprints());
        // Counted when the turn is continued, since checks can run twice on one turn.
        if found.is_none() || found != it.fingerprint {
            it.stalled_turns = 0;
        }
        (it.fingerprint, it.job) = (left, None);
        match judgement.verdict {
            Ruling::Pass if checked.results.is_empty() && self.pursuit.submission.is_none() => {
                self.carry_on()
            }
            Ruling::Pass if self.settings.uses_verifier() => {
                self.announce(Status::Verifying, judgement.details);
                let result = self.pursuit.submission.clone();
                self.start_job(|ticket| Job::Verify { ticket, result });
            }
            Ruling::Pass if checked.results.is_empty() => {
                self.on_judgement("checks", &Judgement::nothing_to_go_by())
            }
            _ => self.on_judgement("checks", &judgement),
        }
    }

    fn on_judgement(&mut self, by: &str, judgement: &Judgement) {
        let it = &mut *self.pursuit;
        (it.job, it.submission) = (None, None);
        it.verdicts
            .drain(..it.verdicts.len().saturating_sub(VERDICTS_KEPT - 1));
        let summary = Judgement {
            details: crate::text::one_line(&judgement.details, 500),
            ..*judgement
        };
        it.verdicts.push(PastVerdict {
            at: self.now,
            by: by.into(),
            judgement: summary,
        });
        match judgement.verdict {
            Ruling::Pass => {
                self.announce(Status::Complete, &judgement.details);
                self.effects.push(Effect::End);
            }
            Ruling::Error => self.give_up(judgement.details.clone()),
            Ruling::Fail => {
                it.feedback = Some(judgement.details.clone());
                self.announce(
                    Status::Active,
                    format!("FAIL by the {by}: {}", judgement.details),
                );
                self.carry_on();
            }
        }
    }

    fn carry_on(&mut self) {
        let (it, settings) = (&mut *self.pursuit, self.settings);
        it.stalled_turns = it
            .stalled_turns
            .saturating_add(u32::from(it.fingerprint.is_some()));
        it.turns = it.turns.saturating_add(1);
        it.turns_since_cycle = it.turns_since_cycle.saturating_add(1);
        let reached = |count: u32, cap: u32| cap > 0 && count >= cap;
        let bounds = [
            (
                it.failed_verifications,
                settings.max_failed_verifications,
                "failed verifications (max_failed_verifications)",
            ),
            (
                it.stalled_turns,
                settings.max_stalled_turns,
                "turns with no progress (max_stalled_turns)",
            ),
            (it.turns, settings.max_turns, "automatic turns (max_turns)"),
        ];
        if let Some((count, _, what)) = bounds
            .into_iter()
            .find(|(count, cap, _)| reached(*count, *cap))
        {
            return self.give_up(format!("{count} {what}"));
        }
        it.settled = false;
        let context = it
            .context_percent
            .and_then(|percent| u32::try_from(percent).ok())
            .unwrap_or(0);
        if reached(it.turns_since_cycle, settings.turns_per_cycle)
            || reached(context, settings.cycle_above_context.into())
        {
            it.turns_since_cycle = 0;
            self.effects.push(Effect::Cycle);
        } else {
            self.effects.push(Effect::Prompt(prompts::continuation(
                &it.goal,
                it.feedback.as_deref(),
            )));
        }
    }

    fn give_up(&mut self, reason: String) {
        self.pursuit.reason = Some(reason.clone());
        self.announce(Status::Paused, reason);
        self.effects.push(Effect::End);
    }
}

#[cfg(test)]
mod tests;
