//! How far the work on a goal has come. Nothing takes effect while a turn runs. When it has *settled*, a person's
//! request comes first, then the agent's own pause, then the checks.

mod stored;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::file::Goal;
use super::judgement::{CheckFinding, Checked, Judgement, Ruling, Standard, TaskRules};
use super::messages::{
    Examination, GoalEffect, GoalEvent, GoalRequest, GoalStatus, PastVerdict, Retry,
};
use super::prompts;
use crate::policy::caps::is_reached;
use crate::settings::Settings;
use crate::text::{counted, head, one_line};
use crate::time::{Period, Timestamp};
use crate::verdict::Claim;

const VERDICTS_KEPT: usize = 100;

/// What the agent has said about the goal during its turn. The later of two words stands.
#[derive(Clone, Debug, PartialEq)]
enum AgentWord {
    Done(String),
    Blocked(String),
}

/// The counts that the goal's bounds apply to.
#[derive(Clone, Debug, Default, PartialEq)]
struct Effort {
    turns: u32,
    stalled_turns: u32,
    failed_verifications: u32,
    /// The work tree and the results that the last checks left behind.
    fingerprint: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Examinations {
    last_ticket: u64,
    running: Option<u64>,
    /// The checks have passed, and the verifier may run from this time on.
    verify_at: Option<Timestamp>,
    /// In a row.
    verifier_errors: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "stored::StoredGoal", into = "stored::StoredGoal")]
pub struct GoalProgress {
    pub goal: Goal,
    pub status: GoalStatus,
    /// Why it is paused.
    pub reason: Option<String>,
    pub pending: Option<GoalRequest>,
    pub verdicts: Vec<PastVerdict>,
    task: Option<TaskRules>,
    settled: bool,
    /// The pending edit has been approved already.
    edit_approved: bool,
    word: Option<AgentWord>,
    /// Why the last attempt did not pass.
    feedback: Option<String>,
    effort: Effort,
    examinations: Examinations,
    context_percent: Option<u64>,
    turns_since_cycle: u32,
}

impl GoalProgress {
    /// Starting a run with a goal is its approval.
    pub fn approved(goal: Goal) -> Self {
        Self {
            goal,
            status: GoalStatus::Active,
            reason: None,
            pending: None,
            verdicts: Vec::new(),
            task: None,
            settled: false,
            edit_approved: false,
            word: None,
            feedback: None,
            effort: Effort::default(),
            examinations: Examinations::default(),
            context_percent: None,
            turns_since_cycle: 0,
        }
    }

    /// Tickets go on from the job's `earlier` task, so that a late answer about that one is not taken for this one's.
    pub fn of_task(goal: Goal, rules: TaskRules, earlier: Option<&Self>) -> Self {
        let last_ticket = earlier.map_or(0, |it| it.examinations.last_ticket);
        Self {
            task: Some(rules),
            examinations: Examinations {
                last_ticket,
                ..Examinations::default()
            },
            ..Self::approved(goal)
        }
    }

    pub fn is_task(&self) -> bool {
        self.task.is_some()
    }

    pub fn turns(&self) -> u32 {
        self.effort.turns
    }

    pub fn feedback(&self) -> Option<&str> {
        self.feedback.as_deref()
    }

    pub fn brief(&self, lead: &str) -> String {
        prompts::brief(&self.goal, lead, self.feedback())
    }

    pub fn is_settled(&self) -> bool {
        self.settled
    }

    pub fn is_being_examined(&self) -> bool {
        self.examinations.running.is_some()
    }

    pub fn verify_at(&self) -> Option<Timestamp> {
        self.examinations.verify_at
    }

    pub fn verifier_is_running(&self) -> bool {
        self.status == GoalStatus::Verifying && self.examinations.running.is_some()
    }

    pub fn step(
        &mut self,
        settings: &Settings,
        now: Timestamp,
        event: &GoalEvent,
    ) -> Vec<GoalEffect> {
        let mut step = GoalStep {
            progress: self,
            settings,
            now,
            effects: Vec::new(),
        };
        match (step.progress.status, event) {
            (GoalStatus::Complete, GoalEvent::SentBack(reason)) => {
                step.on_judgement(
                    "commit",
                    &Judgement {
                        verdict: Ruling::Fail,
                        details: reason.clone(),
                    },
                );
            }
            (GoalStatus::Complete | GoalStatus::Cancelled, _) => {}
            _ => step.apply(event),
        }
        step.effects
    }
}

struct GoalStep<'a> {
    progress: &'a mut GoalProgress,
    settings: &'a Settings,
    now: Timestamp,
    effects: Vec<GoalEffect>,
}

impl GoalStep<'_> {
    fn apply(&mut self, event: &GoalEvent) {
        let progress = &mut *self.progress;
        let is_working = matches!(progress.status, GoalStatus::Active | GoalStatus::Verifying);
        let running = progress.examinations.running;
        match event {
            GoalEvent::TurnSettled {
                signal,
                context_percent,
            } => {
                progress.settled = true;
                progress.context_percent = *context_percent;
                // What the agent said through a command has more to tell than a tag.
                match (signal.filter(|_| is_working), &progress.word) {
                    (Some(Claim::Done), None) => {
                        progress.word = Some(AgentWord::Done("It says that it is done.".into()))
                    }
                    (Some(Claim::Blocked), None | Some(AgentWord::Done(_))) => {
                        progress.word = Some(AgentWord::Blocked("it is blocked".into()))
                    }
                    _ => {}
                }
                self.settle();
            }
            GoalEvent::TurnStarted => {
                progress.settled = false;
                self.cancel_examination();
            }
            GoalEvent::Person(GoalRequest::Resume)
                if matches!(progress.pending, Some(GoalRequest::Edit(_))) =>
            {
                progress.edit_approved = true;
            }
            GoalEvent::Person(GoalRequest::Resume) if is_working => progress.pending = None,
            GoalEvent::Person(request) => {
                progress.pending = Some(request.clone());
                progress.edit_approved = false;
                self.settle();
            }
            GoalEvent::Submit(result) if is_working => {
                progress.word = Some(AgentWord::Done(head(result, 32_000).into()))
            }
            GoalEvent::AgentPause(reason) if is_working => {
                progress.word = Some(AgentWord::Blocked(head(reason, 4000).into()))
            }
            GoalEvent::Checked { ticket, checked }
                if running == Some(*ticket) && progress.status == GoalStatus::Active =>
            {
                self.on_checked(checked);
            }
            GoalEvent::VerifierMayRun if progress.examinations.verify_at.is_some() => {
                progress.examinations.verify_at = None;
                let result = progress.word.clone().and_then(|word| match word {
                    AgentWord::Done(result) => Some(result),
                    AgentWord::Blocked(_) => None,
                });
                self.examine(|ticket| Examination::Verify { ticket, result });
            }
            GoalEvent::VerifierMustWait if progress.verifier_is_running() => {
                self.cancel_examination();
                self.progress.status = GoalStatus::Verifying;
                self.progress.examinations.verify_at = Some(self.now);
            }
            GoalEvent::Verified {
                ticket,
                judgement,
                retry,
            } if running == Some(*ticket) && progress.status == GoalStatus::Verifying => {
                self.on_verified(judgement, *retry);
            }
            _ => {}
        }
    }

    fn announce(&mut self, status: GoalStatus, message: impl Into<String>) {
        self.progress.status = status;
        self.effects
            .push(GoalEffect::Announce(status, message.into()));
    }

    fn examine(&mut self, examination: impl FnOnce(u64) -> Examination) {
        let examinations = &mut self.progress.examinations;
        examinations.last_ticket = examinations.last_ticket.wrapping_add(1);
        examinations.running = Some(examinations.last_ticket);
        self.effects
            .push(GoalEffect::Examine(examination(examinations.last_ticket)));
    }

    fn cancel_examination(&mut self) {
        if let Some(ticket) = self.progress.examinations.running.take() {
            self.effects
                .push(GoalEffect::Examine(Examination::Cancel { ticket }));
        }
        self.progress.examinations.verify_at = None;
        if self.progress.status == GoalStatus::Verifying {
            self.progress.status = GoalStatus::Active;
        }
    }

    fn settle(&mut self) {
        if !self.progress.settled {
            return;
        }
        self.cancel_examination();
        if let Some(request) = self.progress.pending.take() {
            return self.grant(request);
        }
        match self
            .progress
            .word
            .take_if(|word| matches!(word, AgentWord::Blocked(_)))
        {
            _ if self.progress.status != GoalStatus::Active => {}
            Some(AgentWord::Blocked(reason)) => {
                self.give_up(format!("the agent paused it: {reason}"))
            }
            _ => self.examine(|ticket| Examination::Check { ticket }),
        }
    }

    fn grant(&mut self, request: GoalRequest) {
        let progress = &mut *self.progress;
        progress.word = None;
        match request {
            GoalRequest::Pause => {
                progress.reason = Some("a person paused it".into());
                self.announce(GoalStatus::Paused, "`codeman goal resume` carries on");
            }
            GoalRequest::Cancel => {
                self.announce(GoalStatus::Cancelled, "a person cancelled it");
                self.effects.push(GoalEffect::End);
            }
            GoalRequest::Edit(goal) => {
                progress.goal = goal;
                progress.feedback = None;
                let is_approved = std::mem::take(&mut progress.edit_approved);
                self.announce(
                    GoalStatus::Refining,
                    "`codeman goal resume` approves the new goal",
                );
                if is_approved {
                    self.grant(GoalRequest::Resume);
                }
            }
            GoalRequest::Resume => {
                progress.effort = Effort::default();
                progress.reason = None;
                progress.settled = false;
                self.announce(GoalStatus::Active, "a person resumed it");
                self.effects
                    .push(GoalEffect::Prompt(self.progress.brief("")));
            }
        }
    }

    fn on_checked(&mut self, checked: &Checked) {
        let progress = &mut *self.progress;
        let [found, left] = checked.fingerprints();
        // A stalled turn is counted when it is continued, because checks can run twice on one turn.
        if found.is_none() || found != progress.effort.fingerprint {
            progress.effort.stalled_turns = 0;
        }
        progress.effort.fingerprint = left;
        progress.examinations.running = None;
        let is_claimed = matches!(progress.word, Some(AgentWord::Done(_)));
        match checked.finding(Standard {
            uses_verifier: self.settings.uses_verifier(),
            is_claimed,
            task: progress.task,
        }) {
            CheckFinding::NeedsClaim => self.carry_on(),
            CheckFinding::NeedsVerifier(details) => {
                progress.examinations.verify_at = Some(self.now);
                self.announce(GoalStatus::Verifying, details);
            }
            CheckFinding::Decided(judgement) => self.on_judgement("checks", &judgement),
        }
    }

    fn on_verified(&mut self, judgement: &Judgement, retry: Option<Retry>) {
        let (config, is_task) = (&self.settings.machine, self.progress.is_task());
        let examinations = &mut self.progress.examinations;
        examinations.running = None;
        match retry.filter(|_| judgement.verdict == Ruling::Error) {
            Some(Retry::AfterLimit { resets_at }) => {
                let at = resets_at
                    .filter(|at| *at > self.now)
                    .map_or(self.now + config.limit_probe, |at| at + config.limit_grace);
                examinations.verify_at = Some(at);
                self.effects.push(GoalEffect::VerifierLimited(at));
            }
            Some(Retry::AfterError)
                if is_task && examinations.verifier_errors < self.settings.max_verifier_retries =>
            {
                let back_off = config
                    .error_backoff
                    .doubled(examinations.verifier_errors, Period::minutes(15));
                examinations.verify_at = Some(self.now + back_off);
                examinations.verifier_errors += 1;
                self.announce(
                    GoalStatus::Verifying,
                    format!("trying again in {back_off}: {}", judgement.details),
                );
            }
            _ => {
                examinations.verifier_errors = 0;
                let failed = &mut self.progress.effort.failed_verifications;
                *failed = failed.saturating_add(u32::from(judgement.verdict == Ruling::Fail));
                self.on_judgement("verifier", judgement);
            }
        }
    }

    fn on_judgement(&mut self, by: &str, judgement: &Judgement) {
        let progress = &mut *self.progress;
        progress
            .word
            .take_if(|word| matches!(word, AgentWord::Done(_)));
        progress
            .verdicts
            .drain(..progress.verdicts.len().saturating_sub(VERDICTS_KEPT - 1));
        let summary = Judgement {
            details: one_line(&judgement.details, 500),
            ..*judgement
        };
        progress.verdicts.push(PastVerdict {
            at: self.now,
            by: by.into(),
            judgement: summary,
        });
        match judgement.verdict {
            Ruling::Pass => {
                self.announce(GoalStatus::Complete, &judgement.details);
                self.effects.push(GoalEffect::End);
            }
            Ruling::Error => self.give_up(judgement.details.clone()),
            Ruling::Fail => {
                progress.feedback = Some(judgement.details.clone());
                self.announce(
                    GoalStatus::Active,
                    format!("FAIL by the {by}: {}", judgement.details),
                );
                self.carry_on();
            }
        }
    }

    fn carry_on(&mut self) {
        let (progress, settings) = (&mut *self.progress, self.settings);
        let effort = &mut progress.effort;
        effort.stalled_turns = effort
            .stalled_turns
            .saturating_add(u32::from(effort.fingerprint.is_some()));
        effort.turns = effort.turns.saturating_add(1);
        progress.turns_since_cycle = progress.turns_since_cycle.saturating_add(1);
        let bounds = [
            (
                effort.failed_verifications,
                settings.max_failed_verifications,
                "failed verification",
                "(max_failed_verifications)",
            ),
            (
                effort.stalled_turns,
                settings.max_stalled_turns,
                "turn",
                "with no progress (max_stalled_turns)",
            ),
            (
                effort.turns,
                settings.max_turns,
                "automatic turn",
                "(max_turns)",
            ),
        ];
        if let Some((count, _, noun, rest)) = bounds
            .into_iter()
            .find(|(count, cap, ..)| is_reached(*count, *cap))
        {
            return self.give_up(format!("{} {rest}", counted(count, noun)));
        }
        progress.settled = false;
        let context = progress
            .context_percent
            .and_then(|percent| u32::try_from(percent).ok())
            .unwrap_or(0);
        if is_reached(progress.turns_since_cycle, settings.turns_per_cycle)
            || is_reached(context, settings.cycle_above_context.into())
        {
            progress.turns_since_cycle = 0;
            self.effects.push(GoalEffect::Cycle);
        } else {
            self.effects.push(GoalEffect::Prompt(prompts::continuation(
                progress.feedback(),
            )));
        }
    }

    fn give_up(&mut self, reason: String) {
        self.progress.reason = Some(reason.clone());
        self.announce(GoalStatus::Paused, reason);
        self.effects.push(GoalEffect::End);
    }
}
