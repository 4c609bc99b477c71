//! The report as one HTML file. It has no script and loads nothing, and its content security policy forbids both.

mod charts;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::changes::Changes;
use super::morning::{NextStep, Report};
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
    for (details, number) in stages.entries.iter().zip(1..) {
        cards += &stage(details, number, cards.len()).0;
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
            p.wrap { (with_code(&standing)) }
            p.faint { (period) }
            div.totals { @for total in totals { span.card { (total) } } }
            h2 { (to_do.title) }
            @for step in to_do.entries { (next_step(step, &stages.entries)) }
            h2 { (stages.title) }
            (PreEscaped(&cards))
            (lines(&[Line::LeftOut(stages_left_out)], cards.len()))
            (charts::timelines(report, clock))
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

/// Text between a pair of backticks becomes code. All of it is still escaped.
fn with_code(text: &str) -> Markup {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.trim_start_matches('`').split_once('`')
    {
        pieces.push((before, code));
        rest = after.trim_start_matches('`');
    }
    html! {
        @for (before, inside) in pieces { (before) code { (inside) } }
        (rest)
    }
}

/// Without a script, only an editable element lets the keyboard select a command alone, to copy it.
fn command(name: Option<&str>, text: &str) -> Markup {
    html! {
        @if let Some(name) = name { span.faint { "To " (name) " it:" } }
        code.command tabindex="0" contenteditable="plaintext-only" inputmode="none" spellcheck="false" { (text) }
    }
}

fn next_step(step: &NextStep, stages: &[StageDetails]) -> Markup {
    let is_its = |details: &StageDetails| step.task.is_some() && details.stage.task == step.task;
    html! {
        div.card.urgent {
            p {
                @match stages.iter().position(is_its) {
                    Some(at) => a href={ "#stage-" (at + 1) } { (with_code(&step.what)) },
                    None => (with_code(&step.what)),
                }
            }
            @if !step.output.is_empty() { pre.wrap { (step.output.join("\n")) } }
            @if let Some(text) = &step.command { (command(step.task.as_ref().map(|_| "show"), text)) }
            @for decision in &step.decisions { (command(Some(decision.name), &decision.command)) }
        }
    }
}

fn stage(details: &StageDetails, number: usize, bytes_so_far: usize) -> Markup {
    let (stage, result) = (details.stage, details.stage.result.word());
    html! {
        details.card.stage id={ "stage-" (number) } open[stage.needs_person()] {
            summary {
                b.result.(result) { (result) }
                span.name { (with_code(&one_line(&stage.title, 200))) }
                span.faint { (details.figures) }
            }
            @if bytes_so_far < 2 * FULL_PAGE_BYTES {
                p.faint { (with_code(&details.heading)) ": " (result) (details.when_and_who) }
                (lines(&details.lines, bytes_so_far))
            } @else {
                p.faint { (with_code("The page is full; `codeman report --json` has the details.")) }
            }
        }
    }
}

fn lines(lines: &[Line], bytes_so_far: usize) -> Markup {
    html! {
        @for line in lines {
            @match line {
                Line::Item(text) => p.wrap { (text) },
                Line::Field(name, value) => p { span.faint { (name) } " " (with_code(value)) },
                Line::Command(name, text) => (command(Some(*name), text)),
                Line::Quote(name, text) => p.wrap { span.faint { (name) } " " (with_code(text.trim())) },
                Line::LastWords(said) => blockquote { (with_code(tail(said.trim(), 2000))) },
                Line::Output(output) => pre.wrap { (tail(&output.join("\n"), 4000)) },
                Line::LeftOut(0) => {},
                Line::LeftOut(count) => p.faint { (count) (with_code(" more are in `codeman report --json`.")) },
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
            pre.diff tabindex="0" { code {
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
