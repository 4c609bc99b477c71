//! The transitions of an item of work, up to its last gate. `landing` has those of a task around them.
//!
//! Nothing takes effect while a turn runs. When it is over, a person's request comes first, then the agent's own
//! word, and then the gates.

use std::path::PathBuf;

use super::attempt::{AgentWord, Attempt, GoalRequest, PastVerdict};
use super::chore::ChoreResult;
use super::effort::Effort;
use super::stage::{Ending, Landing, Stage};
use crate::detect::without_promise;
use crate::machine::{Direction, Notice};
use crate::policy::backlog::{Backlog, TaskList};
use crate::policy::goal::{Evidence, Judged, Judgement, Retry, Ruling, prompts, telling_lines};
use crate::policy::night;
use crate::settings::Settings;
use crate::status::GoalStatus;
use crate::text::one_line;
use crate::time::{Period, Timestamp};
use crate::verdict::{Claim, Kind};

const VERDICTS_KEPT: usize = 100;

/// What the job's agent is doing.
#[derive(Clone, Copy, Debug)]
pub enum AgentAt<'a> {
    Busy,
    /// Its turn is over, and its machine waits to be told what follows.
    Rest {
        claim: Option<Claim>,
        reply: Option<&'a str>,
        context_percent: Option<u64>,
    },
    /// Its machine has stopped, and it changes no more files.
    Gone,
}

/// What a transition asks of the job.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub direction: Option<Direction>,
    pub notices: Vec<Notice>,
    /// The agent is needed in this folder from now on.
    pub folder: Option<PathBuf>,
    /// The verifier is at a usage limit until then.
    pub limited_until: Option<Timestamp>,
}

/// One transition of an attempt, with all that it depends on.
pub struct Life<'a> {
    pub attempt: &'a mut Attempt,
    pub backlog: Option<(&'a mut Backlog, &'a TaskList)>,
    pub settings: &'a Settings,
    pub now: Timestamp,
    pub agent: AgentAt<'a>,
    /// The run is to begin no more work.
    pub is_stopping: bool,
    /// No reserve or budget forbids a verifier to run.
    pub may_verify: bool,
    /// Each request is paid for now, so even a verifier that has begun must wait.
    pub is_on_credits: bool,
    pub said: Said,
}

impl Life<'_> {
    /// Takes the next step that needs no chore's result. Returns whether there was one.
    pub fn advance(&mut self) -> bool {
        let stage = self.attempt.stage.clone();
        if let Stage::Wait { at, stage } = &stage
            && self.end_wait(*at, stage)
        {
            return true;
        }
        if !stage.needs_agent() {
            return false;
        }
        let (claim, reply) = match self.agent {
            AgentAt::Rest { claim, reply, .. } => (claim, reply),
            AgentAt::Gone => {
                self.close(Ending::Interrupted);
                return true;
            }
            // The agent works again, so any evidence that is being gathered is void.
            AgentAt::Busy => {
                let is_judged = matches!(
                    stage,
                    Stage::Capture | Stage::Check | Stage::AwaitVerifier { .. } | Stage::Verify
                );
                if is_judged {
                    self.attempt.enter(Stage::Work);
                }
                return is_judged;
            }
        };
        if self.is_withdrawn() {
            self.close(Ending::Skipped);
            return true;
        }
        if let Some(request) = self.attempt.request.take() {
            self.grant(request);
            return true;
        }
        match stage {
            Stage::Start { is_first } => {
                self.attempt.enter(Stage::Work);
                self.direct(Direction::FreshStart {
                    may_be_persons: is_first,
                });
            }
            Stage::Work if self.attempt.goal.is_none() => {
                self.direct(night::after_turn(claim, &self.settings.machine))
            }
            Stage::Work => self.on_turn_ended(claim, reply),
            Stage::SentBack { feedback } => self.on_sent_back(feedback),
            Stage::AwaitVerifier { at } if at <= self.now && self.may_verify => {
                self.attempt.enter(Stage::Verify)
            }
            Stage::Verify if self.is_on_credits => {
                self.attempt.enter(Stage::AwaitVerifier { at: self.now })
            }
            // The machine writes the last hand-off in that cycle, and then stops.
            Stage::AwaitVerifier { .. } | Stage::Pause { .. } if self.is_stopping => {
                self.direct(Direction::Cycle)
            }
            _ => return false,
        }
        true
    }

    /// Takes the result of the present stage's chore.
    pub fn on_result(&mut self, result: &ChoreResult) {
        use ChoreResult as Result;
        let obstacle = self
            .attempt
            .task
            .as_mut()
            .and_then(|task| task.obstacle.take());
        match (self.attempt.stage.clone(), result) {
            (stage, Result::InTheWay { reason }) => self.wait(stage, reason, obstacle),
            (Stage::Check | Stage::Verify | Stage::Land(_), Result::Displaced) => {
                self.attempt.enter(Stage::Work)
            }
            (Stage::Capture, Result::Captured(candidate)) => self.on_captured(candidate),
            (Stage::Capture, Result::Unfit { output }) => {
                self.on_refused("git cannot commit it as it is", output)
            }
            (
                Stage::Prepare,
                Result::Prepared {
                    folder,
                    start,
                    notes,
                },
            ) => self.on_prepared(folder, start, notes),
            (Stage::Check, Result::Judged(judged)) => self.on_checked(judged),
            (Stage::Verify, Result::Judged(judged)) => self.on_verified(judged),
            (Stage::Land(Landing::Rebase), Result::Rebased(rebased)) => self.on_rebased(rebased),
            (Stage::Land(Landing::Recheck), Result::Checked(said)) => self.on_rechecked(said),
            (Stage::Land(Landing::Commit), Result::Committed(said)) => self.on_committed(said),
            (Stage::Land(Landing::Commit), Result::MessageRefused { output }) => {
                self.on_message_refused(output)
            }
            (Stage::Land(Landing::Merge), Result::Merged(merged)) => self.on_merged(merged),
            (Stage::Park(ending), Result::Parked { branch }) => self.on_parked(ending, branch),
            (stage, result) => self.on_error(stage, result.as_error()),
        }
    }

    fn on_error(&mut self, stage: Stage, message: String) {
        match stage {
            Stage::Prepare => self.halt(Ending::NotBegun, message),
            // The tree still holds this task's work, so no other task may begin in it.
            Stage::Park(ending) => self.halt(ending, message),
            Stage::Land(_) => self.fail_landing("it could not be committed", &message),
            _ => self.give_up(message),
        }
    }

    fn direct(&mut self, direction: Direction) {
        self.said.direction = Some(direction);
    }

    fn announce(&mut self, status: GoalStatus, message: &str) {
        let message = one_line(message, 500);
        self.said.notices.push(Notice::Goal { status, message });
    }

    fn on_turn_ended(&mut self, claim: Option<Claim>, reply: Option<&str>) {
        self.attempt.reply = reply.map(String::from);
        if self.attempt.keeps_asking(self.settings) {
            return self.give_up("it keeps asking for a person (max_declines)".into());
        }
        // What the agent said through a command has more to tell than a tag.
        match (claim, &self.attempt.word) {
            (_, Some(AgentWord::Blocked(reason))) => self.on_blocked(&reason.clone()),
            (Some(Claim::Blocked), _) => {
                let question = reply.and_then(without_promise);
                self.on_blocked(question.as_deref().unwrap_or("it is blocked"))
            }
            (Some(Claim::Done), None) => {
                let account = reply.unwrap_or("It says that it is done.");
                self.attempt.word = Some(AgentWord::Done(account.into()));
                self.begin_gates();
            }
            _ => self.begin_gates(),
        }
    }

    fn on_blocked(&mut self, question: &str) {
        let reason = format!("the agent paused it: {}", one_line(question, 1000));
        if self.attempt.task.is_none() {
            return self.give_up(reason);
        }
        self.announce(GoalStatus::Paused, &reason);
        let question = question.into();
        self.close(Ending::Asked { question });
    }

    fn begin_gates(&mut self) {
        self.attempt.evidence = Evidence::default();
        self.attempt.enter(match self.attempt.task {
            Some(_) => Stage::Capture,
            None => Stage::Check,
        });
    }

    fn grant(&mut self, request: GoalRequest) {
        self.attempt.word = None;
        match request {
            GoalRequest::Pause => {
                self.attempt.enter(Stage::Pause { is_edited: false });
                self.announce(GoalStatus::Paused, "`codeman goal resume` carries on");
            }
            GoalRequest::Cancel => {
                self.announce(GoalStatus::Cancelled, "a person cancelled it");
                self.close(Ending::Cancelled);
            }
            GoalRequest::Edit(goal) => {
                self.attempt.goal = Some(goal);
                self.attempt.passed = None;
                self.attempt.feedback = None;
                self.attempt.enter(Stage::Pause { is_edited: true });
                let cure = "`codeman goal resume` approves the new goal";
                self.announce(GoalStatus::Refining, cure);
                if std::mem::take(&mut self.attempt.is_edit_approved) {
                    self.grant(GoalRequest::Resume);
                }
            }
            GoalRequest::Resume => {
                self.attempt.effort = Effort::default();
                self.attempt.enter(Stage::Work);
                self.announce(GoalStatus::Active, "a person resumed it");
                self.said.direction = self.attempt.brief("").map(Direction::Prompt);
            }
        }
    }

    fn on_checked(&mut self, judged: &Judged) {
        let (attempt, evidence) = (&mut *self.attempt, &judged.evidence);
        let has_passed = judged.judgement.verdict == Ruling::Pass;
        attempt.effort.note_checks(evidence);
        attempt.evidence = evidence.clone();
        attempt.passed = has_passed.then(|| evidence.clone());
        let has_forbidden_file = evidence.flags.iter().any(|flag| flag.kind.is_forbidden());
        if has_forbidden_file && std::mem::replace(&mut attempt.was_warned, true) {
            return self.hold();
        }
        if !has_passed {
            return self.on_judgement(&judged.by, &judged.judgement);
        }
        let is_claimed = matches!(attempt.word, Some(AgentWord::Done(_)));
        let has_checks = !evidence.checks.is_empty();
        // Checks that all tasks share were green before, and so prove nothing alone.
        let has_own_check = attempt
            .task
            .as_ref()
            .map_or(has_checks, |task| task.has_own_check);
        if self.settings.uses_verifier() {
            // Without checks and without a survey of the tree, only the agent's word says when to look.
            let can_tell = has_checks || evidence.work_tree[0].is_some();
            if is_claimed || can_tell && attempt.effort.is_ripe(self.is_stopping, self.settings) {
                attempt.enter(Stage::AwaitVerifier { at: self.now });
                self.announce(GoalStatus::Verifying, &judged.judgement.details);
            } else {
                self.carry_on_unclaimed();
            }
        } else if !is_claimed && !has_own_check {
            self.carry_on_unclaimed();
        } else if !has_checks && attempt.task.is_none() {
            self.on_judgement(&judged.by, &Judgement::nothing_to_go_by());
        } else {
            self.on_judgement(&judged.by, &judged.judgement);
        }
    }

    /// Nothing speaks against the work, and nothing for it yet. What the verifier has missed still stands.
    fn carry_on_unclaimed(&mut self) {
        let last = self.attempt.verdicts.last();
        if last.is_none_or(|verdict| verdict.by != "verifier") {
            self.attempt.feedback = None;
        }
        self.carry_on();
    }

    fn hold(&mut self) {
        let reason = self.attempt.evidence.reason_to_hold().unwrap_or_default();
        self.announce(GoalStatus::Paused, &format!("it is flagged: {reason}"));
        self.close(Ending::Held { reason });
    }

    fn on_verified(&mut self, judged: &Judged) {
        let (config, is_task) = (&self.settings.machine, self.attempt.task.is_some());
        let effort = &mut self.attempt.effort;
        match (judged.judgement.verdict, judged.retry) {
            (Ruling::Error, Some(Retry::AfterLimit { resets_at })) => {
                let until = match resets_at {
                    Some(at) if at > self.now => at + config.limit_grace,
                    _ => self.now + config.limit_probe,
                };
                self.attempt.enter(Stage::AwaitVerifier { at: until });
                self.said.limited_until = Some(until);
                let kind = Kind::Quota;
                self.said.notices.push(Notice::BackingOff { kind, until });
            }
            (Ruling::Error, Some(Retry::AfterError))
                if is_task && effort.verifier_errors < self.settings.max_verifier_retries =>
            {
                let back_off = config
                    .error_backoff
                    .doubled(effort.verifier_errors, Period::minutes(15));
                effort.verifier_errors += 1;
                let at = self.now + back_off;
                self.attempt.enter(Stage::AwaitVerifier { at });
                let message = format!("trying again in {back_off}: {}", judged.judgement.details);
                self.announce(GoalStatus::Verifying, &message);
            }
            (verdict, _) => {
                effort.verifier_errors = 0;
                if verdict == Ruling::Fail {
                    effort.count_failed_verification();
                }
                self.attempt.evidence = judged.evidence.clone();
                self.on_judgement(&judged.by, &judged.judgement);
            }
        }
    }

    fn on_sent_back(&mut self, feedback: String) {
        self.on_judgement("commit", &Judgement::fail(feedback));
        // The agent may have been restarted since it did the work, so a task that comes back is told in full.
        if let Some(Direction::Prompt(_)) = self.said.direction {
            self.said.direction = self.attempt.brief("").map(Direction::Prompt);
        }
    }

    fn on_judgement(&mut self, by: &str, judgement: &Judgement) {
        let attempt = &mut *self.attempt;
        attempt
            .word
            .take_if(|word| matches!(word, AgentWord::Done(_)));
        let too_old = attempt.verdicts.len().saturating_sub(VERDICTS_KEPT - 1);
        attempt.verdicts.drain(..too_old);
        attempt.verdicts.push(PastVerdict {
            at: self.now,
            by: by.into(),
            judgement: Judgement {
                details: one_line(&judgement.details, 500),
                ..*judgement
            },
        });
        match judgement.verdict {
            Ruling::Pass if attempt.evidence.reason_to_hold().is_some() => self.hold(),
            Ruling::Pass => {
                attempt.enter(match attempt.task {
                    Some(_) => Stage::Land(Landing::Queued { since: self.now }),
                    None => Stage::End(Ending::Done),
                });
                self.announce(GoalStatus::Complete, &judgement.details);
            }
            Ruling::Error => self.give_up(judgement.details.clone()),
            Ruling::Fail => {
                attempt.feedback = Some(judgement.details.clone());
                // A test runner begins with its progress, and names the failures further down.
                let gist = match judgement.details.split_once('\n') {
                    Some((command, output)) if by == "checks" => {
                        format!("{command} {}", telling_lines(output).join(" "))
                    }
                    _ => judgement.details.clone(),
                };
                let message = format!("FAIL by the {by}: {gist}");
                self.announce(GoalStatus::Active, &message);
                self.carry_on();
            }
        }
    }

    /// Gives the agent another turn, unless a bound is reached.
    fn carry_on(&mut self) {
        if let Some(bound) = self.attempt.effort.count_turn(self.settings) {
            return self.give_up(bound);
        }
        self.attempt.enter(Stage::Work);
        let context = match self.agent {
            AgentAt::Rest {
                context_percent, ..
            } => context_percent,
            AgentAt::Busy | AgentAt::Gone => None,
        };
        if self.attempt.effort.take_cycle(context, self.settings) {
            self.direct(Direction::Cycle);
        } else {
            let feedback = self.attempt.feedback.as_deref();
            let prompt = feedback.map_or_else(prompts::unclaimed, prompts::continuation);
            self.direct(Direction::Prompt(prompt));
        }
    }

    fn give_up(&mut self, reason: String) {
        self.announce(GoalStatus::Paused, &reason);
        self.close(Ending::Failed { reason });
    }

    /// Ends work that does not land. What a task has left is saved first.
    pub(super) fn close(&mut self, ending: Ending) {
        self.attempt.enter(match self.attempt.task {
            Some(_) => Stage::Park(ending),
            None => Stage::End(ending),
        });
    }
}
