//! The report for a terminal. Its first screen has the outcome, the totals, what to do now, and a line for each task.

use super::changes::Changes;
use super::morning::{Report, Stage, StageResult, worth_showing};
use super::words::{self, WallClock};
use super::{describe, summary};
use crate::session::history::{Activity, Call};
use crate::text::{one_line, printable};
use crate::verdict::name_of;

/// No list is longer than this.
pub const LIST_LENGTH: usize = 20;
const WIDEST_BAR: usize = 72;
const FAILURE_LINES: usize = 12;
const COMMITS_PER_STAGE: usize = 10;

/// SGR codes.
const BOLD: u8 = 1;
const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;
const BLUE: u8 = 34;
const GREY: u8 = 90;

pub struct TextStyle {
    pub clock: WallClock,
    pub colour: bool,
    pub width: usize,
}

/// The result holds no control characters but its own colours.
pub fn render(report: &Report, style: &TextStyle) -> String {
    let mut page = TextPage {
        report,
        style,
        text: String::new(),
    };
    page.opening();
    page.task_list();
    page.timeline();
    page.stages();
    page.rest();
    page.text
}

struct TextPage<'a> {
    report: &'a Report,
    style: &'a TextStyle,
    text: String,
}

impl TextPage<'_> {
    fn paint(&self, code: u8, text: &str) -> String {
        if self.style.colour {
            format!("\x1b[{code}m{}\x1b[m", printable(text))
        } else {
            printable(text)
        }
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text += printable(text.as_ref()).trim_end();
        self.text.push('\n');
    }

    fn title(&mut self, text: &str) {
        self.text += &format!("\n{}\n", self.paint(BOLD, text));
    }

    fn result(&self, result: StageResult, width: usize) -> String {
        let code = match result {
            StageResult::Done => GREEN,
            StageResult::Failed => RED,
            StageResult::Open => GREY,
            _ => YELLOW,
        };
        self.paint(code, &format!("{:width$}", result.word()))
    }

    fn opening(&mut self) {
        let (report, clock) = (self.report, &self.style.clock);
        let status = &report.status;
        let headline = format!("{}: {}", one_line(&status.name, 60), report.outcome);
        self.text += &format!("{}\n", self.paint(BOLD, &headline));
        self.line(summary::standing(status, clock));
        self.line(summary::period(status, clock));
        self.line(summary::totals(report).join(", "));
        if report.to_do.is_empty() {
            self.title("Nothing needs you.");
        } else {
            self.title("To do now");
        }
        for step in &report.to_do {
            self.line(format!("  - {}", step.what));
            for line in &step.output {
                self.line(format!("    | {line}"));
            }
            if let Some(command) = &step.command {
                self.line(format!("    {command}"));
            }
        }
    }

    fn task_list(&mut self) {
        let stages = &self.report.stages;
        if self.report.status.tasks.is_none() {
            return;
        }
        self.title(&format!("Tasks: {}", stages.len()));
        let shown = worth_showing(stages, LIST_LENGTH);
        let most = self.style.width.saturating_sub(45).clamp(20, 60);
        let title = |at: &usize| one_line(&stages[*at].title, most);
        let title_width = shown
            .iter()
            .map(|at| title(at).chars().count())
            .max()
            .unwrap_or(0);
        let result_width = shown
            .iter()
            .map(|at| stages[*at].result.word().len())
            .max()
            .unwrap_or(0);
        for at in &shown {
            let stage = &stages[*at];
            let remark = match (&stage.reason, stage.result) {
                (Some(reason), StageResult::Skipped) => one_line(reason, 60),
                _ => brief_figures(stage),
            };
            self.text += &format!("  {}", self.result(stage.result, result_width));
            self.line(format!("  {:title_width$}  {remark}", title(at)));
        }
        self.more(stages.len() - shown.len());
    }

    fn more(&mut self, left_out: usize) {
        if left_out > 0 {
            self.line(format!("  … {left_out} more in --json"));
        }
    }

    fn cell(&self, activity: Activity) -> String {
        match activity {
            Activity::Working => self.paint(GREEN, "█"),
            Activity::Waiting => self.paint(BLUE, "░"),
            Activity::Limited => self.paint(YELLOW, "▒"),
            Activity::Blocked => self.paint(RED, "╳"),
            Activity::Off => self.paint(GREY, "·"),
        }
    }

    fn timeline(&mut self) {
        let (report, clock) = (self.report, &self.style.clock);
        let (start, end) = (report.status.started_at, report.status.updated_at);
        let label_width = if report.job_timelines.len() > 1 { 7 } else { 0 };
        let width = self.style.width.clamp(34, WIDEST_BAR) - label_width;
        self.line("");
        for timeline in &report.job_timelines {
            if label_width > 0 {
                self.text += &format!("{:label_width$}", format!("job {}", timeline.job));
            }
            for activity in timeline.parts(start, end, width as u64) {
                self.text += &self.cell(activity);
            }
            self.line("");
        }
        let (from, to) = (clock.time(start), clock.time(end));
        let rest = width.saturating_sub(from.len() + 1);
        self.line(format!("{:label_width$}{from} {to:>rest$}", ""));
        let mut legend = Vec::new();
        for (activity, length) in report.activities() {
            let (cell, length) = (self.cell(activity), words::length(length));
            legend.push(format!("{cell} {} {length}", name_of(&activity)));
        }
        self.text += &format!("{}\n", legend.join("   "));
    }

    fn stages(&mut self) {
        let report = self.report;
        let shown = worth_showing(&report.stages, LIST_LENGTH);
        if report.status.tasks.is_none() {
            self.title(&format!("Cycles: {}", report.status.cycles));
            self.more(report.stages.len() - shown.len());
        }
        for stage in shown.iter().map(|at| &report.stages[*at]) {
            if stage.ended_at.is_some() || stage.changes.is_some() || stage.failure.is_some() {
                self.stage(stage);
            }
        }
    }

    fn stage(&mut self, stage: &Stage) {
        let heading = self.paint(BOLD, &one_line(&stage.heading(), 100));
        self.text += &format!("\n{heading}: {}", self.result(stage.result, 0));
        self.line(summary::when_and_who(self.report, stage, &self.style.clock));
        let figures = summary::figures(stage);
        if !figures.is_empty() {
            self.line(format!("  {}", figures.join(", ")));
        }
        let commits = stage.changes.as_ref().map_or(&[][..], |it| &it.commits);
        for commit in commits.iter().take(COMMITS_PER_STAGE) {
            self.field("commit", &one_line(commit, 100));
        }
        self.more(commits.len().saturating_sub(COMMITS_PER_STAGE));
        if let Some(said) = &stage.last_words {
            self.field("said", &words::ending(said, 300));
        }
        if let Some(reason) = &stage.reason {
            self.field("why", &one_line(reason, 300));
        }
        for line in words::last_lines(stage.failure.as_deref().unwrap_or_default(), FAILURE_LINES) {
            self.field("", &format!("| {}", crate::text::head(line, 200)));
        }
        if let Some(branch) = &stage.branch {
            self.field("branch", branch);
        }
        if let Some(changes) = &stage.changes {
            self.commands(changes);
        }
    }

    fn field(&mut self, name: &str, value: &str) {
        self.line(format!("  {name:8}{value}"));
    }

    fn commands(&mut self, changes: &Changes) {
        if changes.files > 0 {
            self.field("show", &changes.show);
            if let Some(undo) = &changes.undo {
                self.field("undo", undo);
            }
        }
    }

    fn rest(&mut self) {
        let (report, clock) = (self.report, &self.style.clock);
        if let Some(changes) = report.uncommitted.as_ref().filter(|it| it.files > 0) {
            self.title(&format!("Not committed: {}", changes.lines()));
            for path in changes.paths.iter().take(LIST_LENGTH) {
                self.line(format!("  {}", one_line(path, 200)));
            }
            self.more(changes.files.saturating_sub(LIST_LENGTH));
        }
        if let Some(commits) = report
            .commits
            .as_ref()
            .filter(|_| report.has_commits_outside_stages())
        {
            self.list(
                "Commits",
                commits.iter().map(|it| one_line(it, 100)).collect(),
            );
        }
        let timed =
            |call: &Call| format!("{}  {}", clock.time(call.at), one_line(&call.message, 300));
        self.list(
            "Needed a person",
            report.needed_person.iter().map(timed).collect(),
        );
        self.list(
            "Declined, since nobody answered",
            report.declined.iter().map(timed).collect(),
        );
        let spells = report
            .agents
            .iter()
            .map(|it| format!("{}  {}", clock.time(it.from), summary::spell(report, it)));
        self.list("Agents", spells.collect());
        if let Some(goal) = &report
            .status
            .foremost
            .goal
            .as_ref()
            .filter(|_| report.status.tasks.is_none())
        {
            self.line(format!(
                "\n{}",
                describe::goal_lines(goal, clock).join("\n")
            ));
        }
        let status = &report.status;
        self.line(format!(
            "\nRun {}: {} in {}",
            status.key,
            one_line(&status.target, 80),
            status.dir.display()
        ));
    }

    fn list(&mut self, title: &str, items: Vec<String>) {
        if items.is_empty() {
            return;
        }
        self.title(&format!("{title}: {}", items.len()));
        let left_out = items.len().saturating_sub(LIST_LENGTH);
        self.more(left_out);
        for item in &items[left_out..] {
            self.line(format!("  {item}"));
        }
    }
}

/// Like `12m  +40 -2  $2.10`, with tokens only where there is no cost.
fn brief_figures(stage: &Stage) -> String {
    let time = stage.duration.map(words::length).unwrap_or_default();
    let lines = stage
        .changes
        .as_ref()
        .map(|it| format!("+{} -{}", it.added, it.removed));
    let spent = words::spent(stage.spent).pop().unwrap_or_default();
    format!("{time:>5}  {:10}  {spent}", lines.unwrap_or_default())
}
