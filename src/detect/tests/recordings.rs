//! Every recorded screen, changed as another release or another terminal might change it.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::{at, reader};
use crate::detect::{Label, Profiles, Reader};
use crate::terminal::{Row, Screen, capture_screen};
use crate::verdict::{AgentState, Verdict};

const ROUNDS: usize = 2;

const FOOTER_ROWS: &[&str] = &[
    "main ctx 12%",
    "~/project (main) $0.42",
    "? help · tab to switch",
    "Update available: run the installer",
    "◆ 3 tasks",
    "[ctrl+x] leader",
    "─────────────",
];

struct Recorded {
    name: String,
    /// The first word of its folder's name, if that is a profile's.
    agent: Option<String>,
    label: Label,
    screen: Screen,
}

/// Each capture that shows its state on its own.
fn recorded() -> Vec<Recorded> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings");
    let mut folders = Vec::from_iter(root.read_dir().unwrap().map(|it| it.unwrap().path()));
    folders.sort();
    let mut all = Vec::new();
    for folder in folders {
        let title = folder.file_name().unwrap().to_str().unwrap();
        let agent = title
            .split('-')
            .next()
            .filter(|it| reader().profile(it).is_ok());
        let labels = std::fs::read_to_string(folder.join("labels.jsonl")).unwrap();
        for line in labels.lines() {
            for form in ["ansi", "txt"] {
                let label: Label = serde_json::from_str(line).unwrap();
                let file = format!("{}.{form}", label.screen);
                if let Ok(capture) = std::fs::read(folder.join(&file))
                    && !(label.moving || label.colour && form == "txt")
                {
                    all.push(Recorded {
                        name: format!("{title}/{file}"),
                        agent: agent.map(str::to_owned),
                        label,
                        screen: capture_screen(&capture),
                    });
                }
            }
        }
    }
    assert!(all.len() > 1000, "the recordings are missing");
    all
}

/// The verdict on a log, and on a live pane whose process has named the agent.
fn verdicts(screen: &Screen, agent: &str) -> [Verdict; 2] {
    let mut pinned = reader();
    pinned.pin(agent).unwrap();
    [reader().read(screen, at(0)), pinned.read(screen, at(0))]
}

#[test]
fn each_screen_is_its_own_agents_whether_or_not_that_is_known() {
    let mut faults = Vec::new();
    for it in recorded() {
        let Some(agent) = &it.agent else { continue };
        let [found, pinned] = verdicts(&it.screen, agent);
        // A shell can write over all that tells whose screen it was, and a plain menu can cover it.
        let is_told = !matches!(it.label.state, AgentState::Exited | AgentState::Unknown)
            && found.rule.as_deref() != Some("dialog");
        if is_told && found.agent != *agent {
            faults.push(format!("{} is taken for {}", it.name, found.agent));
        }
        if let Some(fault) = it.label.fault(&pinned) {
            faults.push(format!("{}, pinned: {fault}", it.name));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn signs_change_no_verdict() {
    // A user's copy of a profile is asked about every screen.
    let (built_in, mut copies) = (Profiles::built_in(), Profiles::built_in());
    for (name, _) in built_in.origins() {
        let source = built_in.source(name).unwrap();
        copies.add(&source, name.as_ref()).unwrap();
    }
    let thorough = Reader::new(copies, None, jiff::tz::TimeZone::UTC).unwrap();
    for it in recorded().iter().filter(|it| it.screen.has_styles) {
        let [quick, full] =
            [reader(), thorough.clone()].map(|mut reader| reader.read(&it.screen, at(0)));
        assert_eq!(
            (quick.state, quick.kind, quick.draft),
            (full.state, full.kind, full.draft),
            "{}",
            it.name
        );
    }
}

#[test]
fn a_screen_that_is_written_with_its_colours_reads_back_the_same() {
    for it in recorded() {
        let written = it.screen.to_ansi();
        assert_eq!(capture_screen(written.as_bytes()), it.screen, "{}", it.name);
    }
}

#[derive(Clone, Debug)]
enum Mutation {
    /// Shifts the letters of every word along the alphabet by this much.
    Reword(u8),
    AddFooterRow {
        indent: usize,
        text: &'static str,
    },
    /// Takes the indent off a row, counted from the bottom, and doubles its other spaces.
    Respace(usize),
    Clip(usize),
}

impl Mutation {
    fn one_of_each() -> impl Strategy<Value = [Self; 4]> {
        let choices = (
            1..26u8,
            0..3usize,
            select(FOOTER_ROWS),
            0..2usize,
            44..76usize,
        );
        choices.prop_map(|(shift, indent, text, row, width)| {
            let footer = Self::AddFooterRow { indent, text };
            [
                Self::Reword(shift),
                footer,
                Self::Respace(row),
                Self::Clip(width),
            ]
        })
    }

    /// `messages` is how many rows from the top hold messages and spinners, as opposed to the box and its footer.
    fn apply(&self, screen: &Screen, messages: usize) -> Screen {
        let mut screen = screen.clone();
        let rows = &mut screen.rows;
        match *self {
            Self::Reword(shift) => {
                for row in &mut rows[..messages] {
                    row.text = reworded(&row.text, shift);
                }
            }
            Self::AddFooterRow { indent, text } => rows.push(plain(" ".repeat(indent) + text)),
            Self::Respace(from_bottom) => {
                if let Some(row) = rows.iter_mut().nth_back(from_bottom) {
                    *row = plain(row.text.trim_start().replace(' ', "  "));
                }
            }
            Self::Clip(width) => {
                for row in rows {
                    let kept: String = row.text.chars().take(width).collect();
                    row.text = kept.trim_end().to_owned();
                }
            }
        }
        screen
    }
}

fn plain(text: String) -> Row {
    Row {
        text,
        styles: Vec::new(),
    }
}

/// Words keep their length, and so their colours. Short ones stay, since they are units or parts of a shape.
fn reworded(text: &str, shift: u8) -> String {
    let shifted = |c: char| match c {
        'a'..='z' => char::from(b'a' + (c as u8 - b'a' + shift) % 26),
        _ => c,
    };
    let words = text.split_inclusive(|c: char| !c.is_ascii_alphabetic());
    let words = words.map(|word| match word.len() {
        0..5 => word.to_owned(),
        _ => word.chars().map(shifted).collect(),
    });
    words.collect()
}

/// All rows of a dialog's screen, or else those down to the box's first, which may hold a spinner.
fn message_rows(screen: &Screen, state: AgentState) -> usize {
    let explanation = serde_json::to_value(reader().explain(screen, at(0))).unwrap();
    let mut cited = explanation["evidence"].as_array().unwrap().iter();
    let top = cited.find(|row| row["region"] == "frame" || row["region"] == "border");
    let top = top.filter(|_| state != AgentState::Blocked);
    top.map_or(screen.rows.len(), |row| {
        row["row"].as_u64().unwrap() as usize
    })
}

#[test]
fn no_mutation_makes_a_busy_or_stuck_screen_idle_or_a_live_one_exited() {
    let (mut runner, mutations) = (TestRunner::deterministic(), Mutation::one_of_each());
    let mut faults = Vec::new();
    for it in recorded() {
        let state = it.label.state;
        if matches!(state, AgentState::Exited | AgentState::Unknown) {
            continue;
        }
        let Verdict { agent, rule, .. } = reader().read(&it.screen, at(0));
        let messages = message_rows(&it.screen, state);
        let widths = it.screen.rows.iter().map(|row| row.text.chars().count());
        let widest = widths.max().unwrap_or(0);
        let rounds = (0..ROUNDS).flat_map(|_| mutations.new_tree(&mut runner).unwrap().current());
        for mutation in rounds {
            // A plain capture can have a single sign, the word `Error` or the footer's hint. Nothing reads it without.
            let may_erase_only_sign = match mutation {
                Mutation::Reword(_) => true,
                Mutation::Clip(width) => width < 56 && rule.as_deref() == Some("interrupt-hint"),
                _ => false,
            };
            // A narrow terminal would move a centred dialog, but a clip left of the middle can cut all of it away.
            let cuts_dialog_away = state == AgentState::Blocked
                && matches!(mutation, Mutation::Clip(width) if width < widest / 2);
            // An error that is drawn like a reply has only its words, with colours too.
            let has_only_words =
                !it.screen.has_styles || it.name.contains("wording-model-as-reply");
            if may_erase_only_sign && has_only_words || cuts_dialog_away {
                continue;
            }
            let seen = verdicts(&mutation.apply(&it.screen, messages), &agent);
            if let Some(wrong) = seen.iter().find(|seen| {
                seen.state == AgentState::Exited
                    || seen.state == AgentState::Idle && state != AgentState::Idle
            }) {
                faults.push(format!(
                    "{} is {wrong} to {} after {mutation:?}",
                    it.name, wrong.agent
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The screen with a change to the lowest row that `change` applies to. That row loses its colours.
fn with_lowest(screen: &Screen, change: impl Fn(&str) -> Option<String>) -> Option<Screen> {
    let mut screen = screen.clone();
    let (row, text) = screen
        .rows
        .iter_mut()
        .rev()
        .find_map(|row| change(&row.text).map(|text| (row, text)))?;
    *row = plain(text);
    Some(screen)
}

#[test]
fn a_status_row_is_work_without_its_glyph() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for recorded in recorded() {
        if recorded.label.state != AgentState::Working || recorded.screen.has_styles {
            continue;
        }
        let Verdict { agent, rule, .. } = reader().read(&recorded.screen, at(0));
        let without_glyph = |row: &str| {
            let (glyph, words) = row.trim_start().split_once(' ')?;
            let is_glyph = glyph
                .chars()
                .all(|c| ('⠀'..='⣿').contains(&c) || "·✢✳✶✻✽*•◦".contains(c));
            let is_status = ["…", "...", " to interrupt"]
                .iter()
                .any(|sign| words.contains(sign));
            (is_glyph && is_status).then(|| row.replacen(&format!("{glyph} "), "", 1))
        };
        if rule.as_deref() == Some("spinner")
            && let Some(screen) = with_lowest(&recorded.screen, without_glyph)
        {
            tried += 1;
            if verdicts(&screen, &agent)
                .iter()
                .any(|seen| seen.state != AgentState::Working)
            {
                faults.push(recorded.name);
            }
        }
    }
    assert!(
        tried > 100 && faults.is_empty(),
        "{tried}: {}",
        faults.join("\n")
    );
}

#[test]
fn a_box_is_a_box_with_another_mark_but_not_with_the_key_of_a_mode() {
    let mut faults = Vec::new();
    let is_wanted =
        |name: &str| name.ends_with("-100x30/turns-welcome.ansi") && !name.starts_with("claude-1.");
    let mut agents = Vec::new();
    for recorded in recorded()
        .iter()
        .filter(|recorded| is_wanted(&recorded.name))
    {
        let agent = recorded.agent.as_deref().unwrap();
        // These have no mark, or nothing but the mark.
        if ["aider", "kilo", "opencode", "pi"].contains(&agent) {
            continue;
        }
        agents.push(agent.to_owned());
        for (mark, is_box) in [("»", true), ("▶", true), ("◈", true), ("#", false)] {
            let with_mark = |row: &str| {
                let old = row.trim_start_matches([' ', '│']).chars().next()?;
                "❯›>".contains(old).then(|| row.replacen(old, mark, 1))
            };
            let [_, seen] = verdicts(&with_lowest(&recorded.screen, with_mark).unwrap(), agent);
            if (seen.state == AgentState::Idle
                && !seen.input.iter().any(|text| text.contains(mark)))
                != is_box
            {
                faults.push(format!("{} is {seen} with {mark}", recorded.name));
            }
        }
    }
    assert!(
        agents.len() >= 8 && faults.is_empty(),
        "{agents:?}: {}",
        faults.join("\n")
    );
}
