//! What a report says, in its order and cut to size. The text and the page only lay these sections out.

use super::changes::Changes;
use super::morning::{NextStep, Report, Stage, StageResult, worth_showing};
use super::words::{self, WallClock};
use super::{describe, summary};
use crate::session::history::Call;
use crate::text::{last_lines, one_line};

/// How much a layout has room for.
pub struct Room {
    pub stages: usize,
    pub list_items: usize,
    pub commits_per_stage: usize,
    pub failure_lines: usize,
    /// A line may be this many times as long as in a terminal.
    pub line_scale: usize,
    pub has_diffs: bool,
}

/// Each layout names every field of this, so a new section cannot be left out of one by accident.
pub struct Sections<'a> {
    pub headline: String,
    pub standing: String,
    pub period: String,
    pub totals: Vec<String>,
    pub to_do: Section<&'a NextStep>,
    pub stages: Section<StageDetails<'a>>,
    pub stages_left_out: usize,
    /// Only those that have something to say.
    pub lists: Vec<Section<Line<'a>>>,
    pub goal: Option<String>,
    pub footer: String,
}

pub struct Section<Entry> {
    pub title: String,
    pub entries: Vec<Entry>,
}

pub struct StageDetails<'a> {
    pub stage: &'a Stage,
    pub heading: String,
    pub when_and_who: String,
    pub figures: String,
    pub lines: Vec<Line<'a>>,
}

pub enum Line<'a> {
    Item(String),
    /// A name and its value.
    Field(&'static str, String),
    /// What a shell command does, and the command.
    Command(&'static str, &'a str),
    LastWords(&'a str),
    /// A name, and a text that keeps its lines.
    Quote(&'static str, &'a str),
    /// The last lines that a check printed.
    Output(Vec<&'a str>),
    /// The number of entries for which there was no room, which may be none.
    LeftOut(usize),
    Diff(&'a Changes),
}

impl<'a> Sections<'a> {
    pub fn of(report: &'a Report, clock: &WallClock, room: &Room) -> Self {
        let status = &report.status;
        let to_do_title = if report.to_do.is_empty() {
            "Nothing needs you."
        } else {
            "To do now"
        };
        let (stages_title, goal) = match status.tasks {
            Some(_) => (format!("Tasks: {}", report.stages.len()), None),
            None => (
                format!("Cycles: {}", status.cycles),
                status.foremost.goal.as_ref(),
            ),
        };
        let shown = worth_showing(&report.stages, room.stages);
        let details = |at: &usize| room.details(report, &report.stages[*at], clock);
        let target = room.cut(&status.target, 80);
        Self {
            headline: format!("{}: {}", one_line(&status.name, 60), report.outcome),
            standing: summary::standing(status, clock),
            period: summary::period(status, clock),
            totals: summary::totals(report),
            to_do: Section {
                title: to_do_title.into(),
                entries: report.to_do.iter().collect(),
            },
            stages: Section {
                title: stages_title,
                entries: shown.iter().map(details).collect(),
            },
            stages_left_out: report.stages.len() - shown.len(),
            lists: room.lists(report, clock),
            goal: goal.map(|goal| describe::goal_lines(goal, clock).join("\n")),
            footer: format!("Run {}: {target} in {}", status.key, status.dir.display()),
        }
    }
}

impl Room {
    fn cut(&self, text: &str, length_in_a_terminal: usize) -> String {
        one_line(text, length_in_a_terminal * self.line_scale)
    }

    fn details<'a>(
        &self,
        report: &Report,
        stage: &'a Stage,
        clock: &WallClock,
    ) -> StageDetails<'a> {
        let mut lines = self.evidence(stage);
        if let Some(Changes { commits, .. }) = &stage.changes {
            let (shown, rest) = commits.split_at(commits.len().min(self.commits_per_stage));
            for commit in shown {
                lines.push(Line::Field("commit", self.cut(commit, 100)));
            }
            lines.push(Line::LeftOut(rest.len()));
        }
        lines.extend(stage.last_words.as_deref().map(Line::LastWords));
        if let Some(branch) = &stage.branch {
            lines.push(Line::Field("branch", branch.clone()));
        }
        if let Some(changes) = stage.changes.as_ref().filter(|changes| changes.files > 0) {
            let shown = &changes.paths[..changes.paths.len().min(self.list_items)];
            let mut files = one_line(&shown.join(", "), 2000);
            if changes.files > shown.len() {
                files += &format!(", and {} more", changes.files - shown.len());
            }
            lines.push(Line::Field("files", files));
            lines.extend(command_and_diff(changes));
        }
        let decisions = stage.decisions.iter();
        lines.extend(decisions.map(|decision| Line::Command(decision.name, &decision.command)));
        StageDetails {
            stage,
            heading: self.cut(&stage.heading(), 100),
            when_and_who: summary::when_and_who(report, stage, clock),
            figures: summary::figures(stage).join(", "),
            lines,
        }
    }

    /// Why it counts as done, or why it does not.
    fn evidence<'a>(&self, stage: &'a Stage) -> Vec<Line<'a>> {
        let mut lines = Vec::new();
        if let Some(question) = &stage.question {
            lines.push(Line::Quote("asks", question));
        } else if let Some(reason) = &stage.reason {
            lines.push(Line::Field("why", self.cut(reason, 300)));
        }
        if let Some(failure) = &stage.failure {
            lines.push(Line::Output(last_lines(failure, self.failure_lines)));
        }
        for check in stage.checks.iter().take(self.list_items) {
            lines.push(Line::Field("passed", format!("`{}`", self.cut(check, 200))));
        }
        lines.push(Line::LeftOut(
            stage.checks.len().saturating_sub(self.list_items),
        ));
        match &stage.verdict {
            Some(verdict) => lines.push(Line::Quote("verdict", verdict)),
            None if stage.task.is_some() && stage.result == StageResult::Done => {
                lines.push(Line::Field(
                    "verdict",
                    "no verifier's verdict is recorded".into(),
                ));
            }
            None => {}
        }
        let flags = stage.flags.iter();
        lines.extend(flags.map(|flag| Line::Field("flag", words::flag(flag))));
        lines.extend(stage.note.iter().map(|note| Line::Quote("note", note)));
        lines
    }

    fn lists<'a>(&self, report: &'a Report, clock: &WallClock) -> Vec<Section<Line<'a>>> {
        let timed = |at, text: String| format!("{}  {text}", clock.time(at));
        let call = |call: &Call| timed(call.at, one_line(&call.message, 300));
        let commits = report.commits_to_list().iter();
        let spells = report.agents.iter();
        let lists = [
            self.uncommitted(report),
            self.newest("Commits", commits.map(|commit| self.cut(commit, 100))),
            self.newest("Needed a person", report.needed_person.iter().map(call)),
            self.newest(
                "Declined, since nobody answered",
                report.declined.iter().map(call),
            ),
            self.newest(
                "Agents",
                spells.map(|spell| timed(spell.from, summary::spell(report, spell))),
            ),
        ];
        lists.into_iter().flatten().collect()
    }

    fn uncommitted<'a>(&self, report: &'a Report) -> Option<Section<Line<'a>>> {
        let changes = report.uncommitted.as_ref()?;
        let paths = changes.paths.iter().take(self.list_items);
        let mut entries: Vec<_> = paths.map(|path| Line::Item(one_line(path, 200))).collect();
        entries.push(Line::LeftOut(changes.files.saturating_sub(self.list_items)));
        if self.has_diffs {
            entries.extend(command_and_diff(changes));
        }
        let title = format!("Not committed: {}", changes.lines());
        (changes.files > 0).then_some(Section { title, entries })
    }

    /// The end of a list, unless it is empty.
    fn newest<'a>(
        &self,
        name: &str,
        items: impl ExactSizeIterator<Item = String>,
    ) -> Option<Section<Line<'a>>> {
        let count = items.len();
        let left_out = count.saturating_sub(self.list_items);
        let mut entries = vec![Line::LeftOut(left_out)];
        entries.extend(items.skip(left_out).map(Line::Item));
        let title = format!("{name}: {count}");
        (count > 0).then_some(Section { title, entries })
    }
}

fn command_and_diff(changes: &Changes) -> [Line<'_>; 2] {
    [Line::Command("show", &changes.show), Line::Diff(changes)]
}
