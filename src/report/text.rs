//! The report for a terminal. Its first screen has the outcome, the totals, what to do now, and a line for each task.

use super::morning::{NextStep, Report, Stage, StageResult};
use super::sections::{Line, Room, Sections, StageDetails};
use super::words::{self, WallClock};
use crate::session::history::Activity;
use crate::text::{head, one_line, printable};
use crate::verdict::name_of;

pub const ROOM: Room = Room {
    stages: 20,
    list_items: 20,
    commits_per_stage: 10,
    failure_lines: 12,
    line_scale: 1,
    has_diffs: false,
};
const WIDEST_BAR: usize = 72;

/// SGR codes.
const BOLD: u8 = 1;
const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;
const BLUE: u8 = 34;
const CYAN: u8 = 36;
const GREY: u8 = 90;

pub struct TextStyle {
    pub clock: WallClock,
    pub colour: bool,
    pub width: usize,
}

/// The result holds no control characters but its own colours.
pub fn render(report: &Report, style: &TextStyle) -> String {
    let Sections {
        headline,
        standing,
        period,
        totals,
        to_do,
        stages,
        stages_left_out,
        lists,
        goal,
        footer,
    } = Sections::of(report, &style.clock, &ROOM);
    let mut page = TextPage {
        style,
        text: String::new(),
    };
    page.text = format!("{}\n", page.paint(BOLD, &headline));
    page.line(standing);
    page.line(period);
    page.line(totals.join(", "));
    page.title(&to_do.title);
    for step in to_do.entries {
        page.next_step(step);
    }
    if report.status.tasks.is_some() {
        page.title(&stages.title);
        page.task_table(&stages.entries);
        page.lines(&[Line::LeftOut(stages_left_out)]);
        page.timeline(report);
    } else {
        page.timeline(report);
        page.title(&stages.title);
        page.lines(&[Line::LeftOut(stages_left_out)]);
    }
    for details in &stages.entries {
        page.stage(details);
    }
    for list in lists {
        page.title(&list.title);
        page.lines(&list.entries);
    }
    for paragraph in goal.into_iter().chain([footer]) {
        page.line(format!("\n{paragraph}"));
    }
    page.text
}

struct TextPage<'a> {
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
            StageResult::Held | StageResult::Asked | StageResult::Failed => RED,
            StageResult::Open => GREY,
            _ => YELLOW,
        };
        self.paint(code, &format!("{:width$}", result.word()))
    }

    fn next_step(&mut self, step: &NextStep) {
        self.line(format!("  - {}", step.what));
        for line in &step.output {
            self.line(format!("    | {line}"));
        }
        if let Some(command) = &step.command {
            self.line(format!("    {command}"));
        }
        for decision in &step.decisions {
            self.line(format!("    {}", decision.command));
        }
    }

    fn task_table(&mut self, tasks: &[StageDetails]) {
        let max_title = self.style.width.saturating_sub(45).clamp(20, 60);
        let title = |stage: &Stage| one_line(&stage.title, max_title);
        let (mut result_width, mut title_width) = (0, 0);
        for StageDetails { stage, .. } in tasks {
            result_width = stage.result.word().len().max(result_width);
            title_width = title(stage).chars().count().max(title_width);
        }
        for StageDetails { stage, .. } in tasks {
            let remark = match (&stage.reason, stage.result) {
                (Some(reason), StageResult::Skipped) => one_line(reason, 60),
                _ => brief_figures(stage),
            };
            self.text += &format!("  {}", self.result(stage.result, result_width));
            self.line(format!("  {:title_width$}  {remark}", title(stage)));
        }
    }

    fn cell(&self, activity: Activity) -> String {
        match activity {
            Activity::Working => self.paint(GREEN, "█"),
            Activity::Checking => self.paint(CYAN, "▓"),
            Activity::Waiting => self.paint(BLUE, "░"),
            Activity::Limited => self.paint(YELLOW, "▒"),
            Activity::Blocked => self.paint(RED, "╳"),
            Activity::Off => self.paint(GREY, "·"),
        }
    }

    fn timeline(&mut self, report: &Report) {
        let clock = &self.style.clock;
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

    fn stage(&mut self, details: &StageDetails) {
        let stage = details.stage;
        if stage.ended_at.is_none() && stage.changes.is_none() && stage.failure.is_none() {
            return;
        }
        let heading = self.paint(BOLD, &details.heading);
        self.text += &format!("\n{heading}: {}", self.result(stage.result, 0));
        self.line(&details.when_and_who);
        if !details.figures.is_empty() {
            self.line(format!("  {}", details.figures));
        }
        self.lines(&details.lines);
    }

    fn lines(&mut self, lines: &[Line]) {
        for line in lines {
            match line {
                Line::Item(text) => self.line(format!("  {text}")),
                Line::Field(name, value) => self.field(name, value),
                Line::Command(name, command) => self.field(name, command),
                Line::LastWords(said) => self.field("said", &words::ending(said, 300)),
                Line::Quote(name, text) => {
                    for (number, line) in text.trim().lines().enumerate() {
                        self.field(if number == 0 { name } else { "" }, line);
                    }
                }
                Line::Output(output) => {
                    for line in output {
                        self.field("", &format!("| {}", head(line, 200)));
                    }
                }
                Line::LeftOut(0) | Line::Diff(_) => {}
                Line::LeftOut(count) => self.line(format!("  … {count} more in --json")),
            }
        }
    }

    fn field(&mut self, name: &str, value: &str) {
        self.line(format!("  {name:8}{value}"));
    }
}

/// Like `12m  +40 -2  $2.10`, with tokens only where there is no cost.
fn brief_figures(stage: &Stage) -> String {
    let time = stage.duration.map(words::length).unwrap_or_default();
    let lines = stage
        .changes
        .as_ref()
        .map(|changes| format!("+{} -{}", changes.added, changes.removed));
    let spent = words::spent(stage.spent).pop().unwrap_or_default();
    format!("{time:>5}  {:10}  {spent}", lines.unwrap_or_default())
}
