//! The report of a run, from its record and its repository.

use std::collections::BTreeMap;

use super::stages::TreeAtMoment;
use crate::os::{checkpoint, withheld};
use crate::report::changes::{Changes, RunRepository, for_shell};
use crate::report::morning::{AgentSpell, JobTimeline, NextStep, QuotaPoint, Report, Stage};
use crate::report::overview::Run;
use crate::report::redaction::Redactor;
use crate::report::status::{RunStatus, Spending};
use crate::report::{summary, to_do};
use crate::session::history::{Activity, Call, History, PastCycle};

impl Run {
    /// git is asked about `most_stages` stages, and for their diffs if `with_diffs`.
    pub fn report(&self, most_stages: usize, with_diffs: bool) -> Report {
        let (record, mut status) = (&self.record, self.status());
        let shelves = withheld::shelves(
            &record.dir,
            self.dir.path.ancestors().nth(2).unwrap_or(&self.dir.path),
            &status.key,
        );
        let known_values =
            withheld::known_values(&[&shelves[..], std::slice::from_ref(&record.dir)].concat());
        let redactor = Redactor { known_values };
        redactor.status(&mut status);
        let histories = self.histories_until_now(&status);
        let repository = RunRepository::open(&record.dir, with_diffs);
        let repository = repository.as_ref();
        let head_now = repository.and_then(|repository| repository.resolve("HEAD"));
        let end = self.tree_at_end(head_now.clone());
        let mut stages = match record.session.backlog {
            Some(_) => self.task_stages(&status, repository, most_stages),
            None => self.cycle_stages(&status, &end, repository, most_stages),
        };
        let mut cycle_log = merged(
            histories.iter().map(|history| history.cycles.clone()),
            |cycle| cycle.ended_at,
        );
        redactor.stages(&mut stages);
        redactor.cycles(&mut cycle_log);
        withhold_parts(status.spent, &mut stages, &mut cycle_log);
        let start = record
            .first_checkpoint
            .as_ref()
            .or(record.first_head.as_ref());
        let uncommitted = repository.and_then(|repository| uncommitted(&end, repository));
        let is_still_there = |_: &&Changes| !status.past && end.head == head_now;
        let to_review = uncommitted
            .as_ref()
            .filter(is_still_there)
            .map_or(0, |changes| changes.files);
        let timeline = |(history, job): (&History, usize)| JobTimeline {
            job,
            spans: history.spans.clone(),
        };
        let mut needed_person = calls(&histories, |history| &history.calls);
        redactor.calls(&mut needed_person);
        let typed_git = repository.map_or("git", |repository| &repository.typed_git);
        let mut report = Report {
            outcome: summary::outcome(&status),
            to_do: to_do::steps(&status, &stages, &needed_person, to_review, typed_git),
            stages,
            changes: repository
                .and_then(|repository| repository.changes(start?, end.files.as_ref()?)),
            uncommitted,
            seconds: seconds(&histories),
            timeline: histories[0].spans.clone(),
            job_timelines: histories.iter().zip(1..).map(timeline).collect(),
            cycle_log,
            commits: repository.map(|repository| {
                let commits = end
                    .head
                    .as_ref()
                    .and_then(|head| repository.commits(record.first_head.as_deref(), head));
                commits.unwrap_or_default()
            }),
            needed_person,
            declined: calls(&histories, |history| &history.declined),
            agents: self.agent_spells(),
            quota_log: self.quota_log(),
            status,
        };
        redactor.changes(&mut report.changes);
        redactor.changes(&mut report.uncommitted);
        redactor.calls(&mut report.declined);
        redactor.texts(report.commits.iter_mut().flatten());
        report.to_do.extend(shelves.iter().map(|shelf| NextStep {
            what: "Secrets or large files were kept out of git, and moved aside".into(),
            command: Some(format!("ls -AR {}", for_shell(&shelf.to_string_lossy()))),
            ..NextStep::default()
        }));
        report
    }

    /// The record of a live run may be a minute old.
    fn histories_until_now(&self, status: &RunStatus) -> Vec<History> {
        let mut histories: Vec<_> = self.record.histories().cloned().collect();
        if self.is_going() {
            for (history, index) in histories.iter_mut().zip(0..self.record.session.jobs.len()) {
                history.advance(status.updated_at, self.record.session.activity(index));
            }
        }
        histories
    }

    /// As the run left it, or as it is now if the run may still go on.
    fn tree_at_end(&self, head_now: Option<String>) -> TreeAtMoment {
        let record = &self.record;
        // A finished run first ends its agent, and saves its last checkpoint only then.
        let files = record.last_checkpoint.clone().or(record.last_head.clone());
        if record.has_finished() && files.is_some() {
            return TreeAtMoment {
                files,
                head: record.last_head.clone(),
            };
        }
        if self.dir.is_past() {
            let last = record.history.cycles.last();
            return TreeAtMoment {
                files: last.and_then(|cycle| cycle.checkpoint.clone()),
                head: last.and_then(|cycle| cycle.head.clone()),
            };
        }
        TreeAtMoment {
            files: checkpoint::current_tree(&record.dir, record.first_head.as_deref())
                .ok()
                .flatten(),
            head: head_now,
        }
    }

    fn agent_spells(&self) -> Vec<AgentSpell> {
        let mut spells = Vec::new();
        for (history, job) in self.record.histories().zip(1..) {
            if let Some(first) = self.record.agents.first()
                && !history.switches.is_empty()
            {
                spells.push(AgentSpell {
                    from: history.started_at,
                    job,
                    agent: first.clone(),
                    reason: None,
                });
            }
            spells.extend(history.switches.iter().map(|switch| AgentSpell {
                from: switch.at,
                job,
                agent: switch.to.clone(),
                reason: Some(switch.reason.clone()),
            }));
        }
        spells.sort_by_key(|spell| spell.from);
        spells
    }

    fn quota_log(&self) -> Vec<QuotaPoint> {
        let samples = merged(
            self.record.histories().map(|history| history.quota.clone()),
            |sample| sample.at,
        );
        let points = samples.iter().map(|sample| QuotaPoint {
            at: sample.at,
            share: self.quota_share(sample.agent, &sample.window),
        });
        points.collect()
    }
}

/// Where the run's total is not known, the figure of a stage may be that of its verifier alone.
fn withhold_parts(total: Spending, stages: &mut [Stage], cycles: &mut [PastCycle]) {
    for stage in stages {
        stage.spent.tokens = total.tokens.and(stage.spent.tokens);
        stage.spent.cost = total.cost.and(stage.spent.cost);
    }
    for spent in cycles.iter_mut().map(|cycle| &mut cycle.work.spent) {
        spent.tokens = total.tokens.map_or(0, |_| spent.tokens);
        spent.cost = total.cost.map_or(0.0, |_| spent.cost);
    }
}

fn uncommitted(end: &TreeAtMoment, repository: &RunRepository) -> Option<Changes> {
    let head = end.head.clone().or_else(|| repository.empty_tree())?;
    repository.changes(&head, end.files.as_ref()?)
}

fn seconds(histories: &[History]) -> BTreeMap<Activity, f64> {
    let millis = |activity| -> u64 {
        let totals = histories
            .iter()
            .filter_map(|history| history.totals.get(&activity));
        totals.map(|length| length.as_millis()).sum()
    };
    Activity::ALL
        .into_iter()
        .map(|activity| (activity, millis(activity) as f64 / 1000.0))
        .collect()
}

fn calls(histories: &[History], list: fn(&History) -> &Vec<Call>) -> Vec<Call> {
    merged(
        histories.iter().map(|history| list(history).clone()),
        |call| call.at,
    )
}

/// The lists of all jobs as one, in order.
fn merged<T, K: Ord>(lists: impl Iterator<Item = Vec<T>>, key: impl FnMut(&T) -> K) -> Vec<T> {
    let mut all: Vec<_> = lists.flatten().collect();
    all.sort_by_key(key);
    all
}
