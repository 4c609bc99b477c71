//! The report as one HTML file. It has no script and loads nothing, and its content security policy forbids both.

mod charts;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::changes::Changes;
use super::morning::{Report, StageResult};
use super::sections::{Line, Room, Sections, StageDetails};
use super::words::WallClock;
use crate::text::{head, one_line, printable, tail};

pub const ROOM: Room = Room {
    stages: 200,
    list_items: 50,
    commits_per_stage: 50,
    failure_lines: 40,
    line_scale: 2,
    has_diffs: true,
};
/// Once the stages are this large, no more diffs are shown. At twice this size, a stage gets only its heading.
const FULL_PAGE_BYTES: usize = 1 << 20;
const DIFF_LINES: usize = 500;

pub fn render(report: &Report, clock: &WallClock) -> String {
    // The page may be read on any day, so times are relative to the run's first day, which its opening states.
    let clock = &WallClock {
        zone: clock.zone.clone(),
        now: report.status.started_at,
    };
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
    } = Sections::of(report, clock, &ROOM);
    let mut cards = String::new();
    for details in &stages.entries {
        cards += &stage(details, cards.len()).0;
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { (headline) }
            style { (PreEscaped(include_str!("page.css"))) }
            h1 { (headline) }
            p.wrap { (standing) }
            p.faint { (period) }
            div.totals { @for total in totals { span.card { (total) } } }
            h2 { (to_do.title) }
            @for step in to_do.entries {
                div.card.urgent {
                    (step.what)
                    @if !step.output.is_empty() { pre.wrap { (step.output.join("\n")) } }
                    @if let Some(command) = &step.command { code.command { (command) } }
                }
            }
            (charts::timelines(report, clock))
            h2 { (stages.title) }
            (PreEscaped(&cards))
            (lines(&[Line::LeftOut(stages_left_out)], cards.len()))
            (charts::quota(report, clock))
            @for list in lists {
                h2 { (list.title) }
                div.card { (lines(&list.entries, cards.len())) }
            }
            @if let Some(goal) = goal {
                h2 { "Goal" }
                pre.card.wrap { (goal) }
            }
            p.faint { (footer) }
        }
        "\n"
    };
    // Escaping leaves control characters in, and the page may be printed to a terminal.
    printable(&page.0)
}

fn stage(details: &StageDetails, bytes_so_far: usize) -> Markup {
    let (stage, result) = (details.stage, details.stage.result.word());
    html! {
        details.card.stage open[matches!(stage.result, StageResult::Held | StageResult::Failed)] {
            summary {
                b.result.(result) { (result) }
                span.name { (one_line(&stage.title, 200)) }
                span.faint { (details.figures) }
            }
            @if bytes_so_far < 2 * FULL_PAGE_BYTES {
                p.faint { (details.heading) ": " (result) (details.when_and_who) }
                (lines(&details.lines, bytes_so_far))
            } @else {
                p.faint { "The page is full; `codeman report --json` has the details." }
            }
        }
    }
}

fn lines(lines: &[Line], bytes_so_far: usize) -> Markup {
    html! {
        @for line in lines {
            @match line {
                Line::Item(text) => p.wrap { (text) },
                Line::Field(name, value) => p { span.faint { (name) } " " (value) },
                Line::Command(name, command) => {
                    span.faint { "To " (name) " it:" }
                    code.command { (command) }
                },
                Line::LastWords(said) => blockquote { (tail(said.trim(), 2000)) },
                Line::Output(output) => pre.wrap { (tail(&output.join("\n"), 4000)) },
                Line::LeftOut(0) => {},
                Line::LeftOut(count) => p.faint { (count) " more are in `codeman report --json`." },
                Line::Diff(changes) if bytes_so_far > FULL_PAGE_BYTES || changes.diff.is_empty() => {
                    p.faint { "The diff is left out, to keep the page small." }
                },
                Line::Diff(changes) => (diff(changes)),
            }
        }
    }
}

fn diff(changes: &Changes) -> Markup {
    let (mut rest, mut is_in_header) = (changes.diff.lines(), false);
    let mut shown = Vec::new();
    for line in rest.by_ref().take(DIFF_LINES) {
        is_in_header = line.starts_with("diff ") || is_in_header && !line.starts_with("@@");
        let first_word = line.split(' ').next();
        if !(is_in_header && matches!(first_word, Some("index" | "---" | "+++"))) {
            shown.push(head(line, 400));
        }
    }
    html! {
        details {
            summary { "Diff: " (changes.lines()) }
            pre.diff { code {
                @for line in shown {
                    @if line.starts_with("diff ") { b { (line) } }
                    @else if line.starts_with('+') { ins { (line) } }
                    @else if line.starts_with('-') { del { (line) } }
                    @else { (line) "\n" }
                }
            } }
            @if changes.is_diff_cut || rest.next().is_some() {
                p.faint { "This is only the start of the diff." }
            }
        }
    }
}
