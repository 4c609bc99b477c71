//! The report as one HTML file. It has no script and loads nothing, and its content security policy forbids both.

mod charts;
mod markup;

use self::markup::Markup;
use super::changes::Changes;
use super::morning::{Report, Stage, StageResult, worth_showing};
use super::words::{self, WallClock};
use super::{describe, summary};
use crate::session::history::Call;
use crate::text::{head, one_line, tail};

pub const MOST_STAGES: usize = 200;
const LIST_LENGTH: usize = 50;
/// Once the page is this large, stages get no diff. At twice this size they get only their heading.
const FULL_PAGE_BYTES: usize = 1 << 20;
const DIFF_LINES: usize = 500;
const FAILURE_LINES: usize = 40;

const HEAD: &str = "<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content='width=device-width, initial-scale=1'>
<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">
";

pub fn render(report: &Report, clock: &WallClock) -> String {
    // The page may be read on any day, so times are relative to the run's first day, which its opening states.
    let clock = &WallClock {
        zone: clock.zone.clone(),
        now: report.status.started_at,
    };
    let mut page = Markup::default();
    opening(&mut page, report, clock);
    charts::timelines(&mut page, report, clock);
    stages(&mut page, report, clock);
    charts::quota(&mut page, report, clock);
    rest(&mut page, report, clock);
    page.finish()
}

fn opening(page: &mut Markup, report: &Report, clock: &WallClock) {
    let status = &report.status;
    let headline = format!("{}: {}", one_line(&status.name, 60), report.outcome);
    page.tags(HEAD).element("title", &headline);
    page.tags("\n<style>\n")
        .tags(include_str!("page.css"))
        .tags("</style>\n");
    page.element("h1", &headline);
    page.element("p class=wrap", summary::standing(status, clock));
    page.element("p class=faint", summary::period(status, clock));
    page.tags("<div class=totals>");
    for total in summary::totals(report) {
        page.element("span class=card", total);
    }
    page.tags("</div>\n");
    page.element(
        "h2",
        if report.to_do.is_empty() {
            "Nothing needs you."
        } else {
            "To do now"
        },
    );
    for step in &report.to_do {
        page.tags("<div class='card urgent'>").text(&step.what);
        if !step.output.is_empty() {
            page.element("pre class=wrap", step.output.join("\n"));
        }
        if let Some(command) = &step.command {
            page.element("code class=command", command);
        }
        page.tags("</div>\n");
    }
}

fn stages(page: &mut Markup, report: &Report, clock: &WallClock) {
    let shown = worth_showing(&report.stages, MOST_STAGES);
    page.element(
        "h2",
        if report.status.tasks.is_some() {
            "Tasks"
        } else {
            "Cycles"
        },
    );
    for stage in shown.iter().map(|at| &report.stages[*at]) {
        let has_failed = stage.result == StageResult::Failed;
        page.tags("<details class='card stage'")
            .tags(if has_failed { " open>" } else { ">" });
        let result = stage.result.word();
        page.tags("<summary><b class='result ")
            .tags(result)
            .tags("'>")
            .tags(result)
            .tags("</b>");
        page.element("span class=name", one_line(&stage.title, 200));
        page.element("span class=faint", summary::figures(stage).join(", "));
        page.tags("</summary>");
        if page.bytes() < 2 * FULL_PAGE_BYTES {
            let (heading, when) = (
                one_line(&stage.heading(), 300),
                summary::when_and_who(report, stage, clock),
            );
            page.element("p class=faint", format!("{heading}: {result}{when}"));
            stage_details(page, stage);
        } else {
            page.element(
                "p class=faint",
                "The page is full; `codeman report --json` has the details.",
            );
        }
        page.tags("</details>\n");
    }
    more(page, report.stages.len() - shown.len());
}

fn stage_details(page: &mut Markup, stage: &Stage) {
    if let Some(reason) = &stage.reason {
        page.element("p", one_line(reason, 500));
    }
    if let Some(failure) = &stage.failure {
        page.element(
            "pre class=wrap",
            words::last_lines(tail(failure, 4000), FAILURE_LINES).join("\n"),
        );
    }
    if let Some(branch) = &stage.branch {
        page.tags("<p>Its work is on the branch ")
            .element("code", branch)
            .tags(".</p>");
    }
    if let Some(said) = &stage.last_words {
        page.element("blockquote", tail(said.trim(), 2000));
    }
    if let Some(changes) = &stage.changes {
        items(
            page,
            changes.commits.iter().map(|it| one_line(it, 200)).collect(),
        );
        diff(page, changes);
    }
}

fn diff(page: &mut Markup, changes: &Changes) {
    if changes.files == 0 {
        return;
    }
    page.element("span class=faint", "To show it:")
        .element("code class=command", &changes.show);
    if let Some(undo) = &changes.undo {
        page.element("span class=faint", "To undo it:")
            .element("code class=command", undo);
    }
    if page.bytes() > FULL_PAGE_BYTES || changes.diff.is_empty() {
        page.element(
            "p class=faint",
            "The diff is left out, to keep the page small.",
        );
        return;
    }
    page.tags("<details>")
        .element("summary", format!("Diff: {}", changes.lines()));
    page.tags("<pre class=diff><code>");
    let (mut lines, mut is_in_header) = (changes.diff.lines(), false);
    for line in lines.by_ref().take(DIFF_LINES) {
        is_in_header = line.starts_with("diff ") || is_in_header && !line.starts_with("@@");
        let line = head(line, 400);
        match line.chars().next() {
            _ if line.starts_with("diff ") => page.element("b", line),
            _ if is_in_header
                && ["index ", "--- ", "+++ "]
                    .iter()
                    .any(|it| line.starts_with(it)) =>
            {
                continue;
            }
            Some('+') => page.element("ins", line),
            Some('-') => page.element("del", line),
            _ => page.text(line).tags("\n"),
        };
    }
    page.tags("</code></pre>");
    if changes.is_diff_cut || lines.next().is_some() {
        page.element("p class=faint", "This is only the start of the diff.");
    }
    page.tags("</details>");
}

fn rest(page: &mut Markup, report: &Report, clock: &WallClock) {
    let status = &report.status;
    if let Some(changes) = report.uncommitted.as_ref().filter(|it| it.files > 0) {
        page.element("h2", format!("Not committed: {}", changes.lines()))
            .tags("<div class=card>");
        items(
            page,
            changes.paths.iter().map(|it| one_line(it, 200)).collect(),
        );
        diff(page, changes);
        page.tags("</div>\n");
    }
    if let Some(commits) = report
        .commits
        .as_ref()
        .filter(|_| report.has_commits_outside_stages())
    {
        list(
            page,
            "Commits",
            commits.iter().map(|it| one_line(it, 200)).collect(),
        );
    }
    let timed = |call: &Call| format!("{}: {}", clock.time(call.at), one_line(&call.message, 300));
    list(
        page,
        "Needed a person",
        report.needed_person.iter().map(timed).collect(),
    );
    list(
        page,
        "Declined, since nobody answered",
        report.declined.iter().map(timed).collect(),
    );
    let spells = report
        .agents
        .iter()
        .map(|it| format!("{}: {}", clock.time(it.from), summary::spell(report, it)));
    list(page, "Agents", spells.collect());
    if let Some(goal) = status
        .foremost
        .goal
        .as_ref()
        .filter(|_| status.tasks.is_none())
    {
        page.element("h2", "Goal").element(
            "pre class='card wrap'",
            describe::goal_lines(goal, clock).join("\n"),
        );
    }
    let target = one_line(&status.target, 200);
    page.element(
        "p class=faint",
        format!("Run {}: {target} in {}", status.key, status.dir.display()),
    );
    page.tags("\n</html>\n");
}

fn list(page: &mut Markup, title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        page.element("h2", format!("{title}: {}", lines.len()))
            .tags("<div class=card>");
        items(page, lines);
        page.tags("</div>\n");
    }
}

fn items(page: &mut Markup, lines: Vec<String>) {
    let left_out = lines.len().saturating_sub(LIST_LENGTH);
    more(page, left_out);
    page.tags("<ul>");
    for line in &lines[left_out..] {
        page.element("li", line);
    }
    page.tags("</ul>");
}

fn more(page: &mut Markup, left_out: usize) {
    if left_out > 0 {
        page.element(
            "p class=faint",
            format!("{left_out} more are in `codeman report --json`."),
        );
    }
}
