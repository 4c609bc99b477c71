//! What a screen shows besides the agent's state: counts, the newest prompt and reply, and what a dialog asks.

use std::sync::LazyLock;

use super::claim;
use super::frame::{Frame, FrameContent};
use super::judge::Findings;
use super::pattern::{Pattern, fits};
use super::profile::{Conditions, Profile, Region};
use super::quota;
use super::regions::{Passage, Regions};
use super::reset::{Reset, length_of};
use crate::terminal::Row;
use crate::text::{head, tail};
use crate::verdict::{AgentState, Kind, QuotaWindow};

const MOST_PROMPT_BYTES: usize = 200;
const MOST_REPLY_BYTES: usize = 600;
const MOST_QUESTION_BYTES: usize = 600;

/// Providers say these things in much the same words, whichever agent passes them on.
static ACCOUNT_FAULTS: LazyLock<[(Kind, Pattern); 2]> = LazyLock::new(|| {
    let billing = concat!(
        r"(?i)(?:credits|extra usage) (?:is |are )?required|requires (?:more|usage) credits|credit balance",
        r"|insufficient[ _](?:balance|credits|funds)|payment (?:required|is past due)|(?:error|status):? 402 ",
    );
    let auth = concat!(
        r"(?i)(?:organi[sz]ation|account) (?:has been|has|is|was) (?:disabled|deactivated|suspended)",
        r"|disabled organi[sz]ation|(?:account|organi[sz]ation) does not have access to Claude\.",
    );
    [
        (Kind::Billing, Pattern::new(billing)),
        (Kind::Auth, Pattern::new(auth)),
    ]
});

/// The kind of an error that lies with the account, which no retry can cure.
pub fn account_fault(regions: &Regions) -> Option<Kind> {
    let notice = &regions.get(Region::Notice).text;
    let fault = ACCOUNT_FAULTS
        .iter()
        .find(|(_, words)| words.is_match(notice));
    fault.map(|(kind, _)| *kind)
}

/// `None` while the agent plans, since its footer then hides the mode that it came from.
pub fn in_auto_mode(profile: &Profile, regions: &Regions) -> Option<bool> {
    let shows = |mode| fits(mode, &regions.get(Region::Footer).text);
    (!shows(&profile.input.plan_mode)).then(|| shows(&profile.input.auto_mode))
}

pub fn in_manual_mode(profile: &Profile, regions: &Regions) -> bool {
    fits(
        &profile.input.manual_mode,
        &regions.get(Region::Footer).text,
    )
}

/// Fills in the facts that go with the verdict's state.
pub fn describe(findings: &mut Findings, profile: &Profile, regions: &Regions, frame: &Frame) {
    let verdict = &mut findings.verdict;
    let count = |places| number(first_found(regions, places)?);
    verdict.tokens = count(&profile.counts.tokens);
    verdict.background =
        count(&profile.counts.background).map_or(0, |count| count.try_into().unwrap_or(u32::MAX));
    if let Some(prompt) = &profile.transcript.prompt {
        let text = regions.find(prompt, regions.get(Region::Prompt));
        verdict.last_prompt = text.map(|text| head(text.trim(), MOST_PROMPT_BYTES).to_owned());
    }
    if let FrameContent::Dialog { menu, .. } = &frame.content {
        verdict.menu = menu.as_ref().map(|found| found.menu.clone());
        let menu_row = menu.as_ref().map(|found| found.rows.start);
        verdict.asks = asks(verdict.kind, regions, menu_row);
    }
    let ended_well = verdict.state == AgentState::Idle && !verdict.interrupted;
    // If nothing marks a prompt, the text above an error or an interrupt may well be one.
    if ended_well || verdict.is_at_prompt() && profile.transcript.prompt.is_some() {
        let (entries, ends_turn) = newest_reply(profile, regions);
        let has_marks = profile.transcript.entry.is_some();
        let paragraphs = entries.iter().map(|entry| without_mark(entry, has_marks));
        let reply = paragraphs.collect::<Vec<_>>().join("\n");
        if ended_well && ends_turn {
            verdict.signal = claim::ending(&reply);
        }
        // Without a box, nothing tells a reply from any other output.
        if !reply.is_empty() && !profile.boxes.is_empty() && !shows_only_welcome(regions) {
            verdict.last_reply = Some(tail(&reply, MOST_REPLY_BYTES).trim().to_owned());
            let mut lines = entries.iter().flat_map(|entry| &entry.lines);
            let first = lines.next().map(|(_, line)| line.index);
            let last = lines.next_back().map(|(_, line)| line.index).or(first);
            findings.reply_rows = first.zip(last).map(|(first, last)| first..=last);
            findings.reply_has_mark = has_marks;
        }
    }
}

/// A logo in block characters or a framed greeting is in sight, and no prompt follows it.
fn shows_only_welcome(regions: &Regions) -> bool {
    let is_drawing = |c: char| ('▀'..='▟').contains(&c) || c == '╭';
    let mut entries = (0..regions.entry_count()).map(|index| regions.entry(index));
    regions.get(Region::Prompt).text.is_empty()
        && entries.any(|entry| entry.text.contains(is_drawing))
}

/// The length of the newest turn, if its completion line ends the transcript.
pub fn completion_seconds(profile: &Profile, regions: &Regions) -> Option<u64> {
    let completion = profile.transcript.completion.as_ref()?;
    let mut places = [Region::Asides, Region::Last].into_iter();
    let length = places.find_map(|region| regions.find(completion, regions.get(region)))?;
    Some(length_of(length)?.as_millis() / 1000)
}

/// The quota warning in sight, with the time at which its window ends.
pub fn quota(profile: &Profile, regions: &Regions) -> Option<(QuotaWindow, Option<Reset>)> {
    if let Some(phrase) = first_found(regions, &profile.counts.credits) {
        return Some((quota::paid(phrase), Reset::find(phrase)));
    }
    let phrase = first_found(regions, &profile.counts.quota)?;
    Some((quota::read(phrase)?, Reset::find(phrase)))
}

fn first_found<'r>(regions: &'r Regions, places: &Conditions) -> Option<&'r str> {
    let mut places = places.iter();
    places.find_map(|(region, test)| regions.find(test, regions.get(*region)))
}

/// The dialog's text above its choices, so that it stays the same while the selection moves.
fn asks(kind: Option<Kind>, regions: &Regions, menu_row: Option<usize>) -> Option<String> {
    let question = &regions.get(Region::Question).text;
    if matches!(kind, Some(Kind::Question | Kind::Plan)) && !question.is_empty() {
        return Some(head(question, MOST_QUESTION_BYTES).to_owned());
    }
    // Some agents name the tool and its command in the row that opens the dialog.
    let rows = [Region::Border, Region::Dialog].map(|region| &regions.get(region).lines);
    let is_border = |c: char| c == ' ' || ('─'..='▟').contains(&c);
    let text: Vec<&str> = (rows.into_iter().flatten())
        .filter(|(_, row)| menu_row.is_none_or(|menu| row.index < menu))
        .map(|(_, row)| row.text.trim_matches(is_border))
        .filter(|text| !text.is_empty())
        .collect();
    let text = text.join("\n");
    if text.len() <= MOST_QUESTION_BYTES {
        return Some(text).filter(|text| !text.is_empty());
    }
    // A file's name comes before its content and the question after it, so both ends are kept.
    let half = MOST_QUESTION_BYTES / 2;
    Some(format!("{}\n…\n{}", head(&text, half), tail(&text, half)))
}

/// The entries of the newest reply since the last prompt, and whether nothing but asides and notes follows it.
fn newest_reply<'r, 'a>(
    profile: &Profile,
    regions: &'r Regions<'a>,
) -> (Vec<&'r Passage<'a>>, bool) {
    let shape = &profile.transcript;
    let turn = (0..regions.entry_count()).rev();
    let turn = turn.take_while(|&index| !regions.is_prompt(regions.entry(index)));
    let (mut paragraphs, mut ends_turn) = (Vec::new(), true);
    for index in turn {
        let entry = regions.entry(index);
        let is_aside = regions.is_aside(entry);
        if !is_aside && regions.passes(&shape.reply, entry) && !regions.is_notice(index) {
            paragraphs.push(entry);
            // Where each paragraph is an entry, a reply is a run of them. Its start shows only if prompts do.
            if shape.entry.is_some() || shape.prompt.is_none() {
                break;
            }
        } else if !paragraphs.is_empty() {
            break;
        } else if !is_aside && !regions.is_notice(index) {
            ends_turn = false;
            // With no marked prompt to stop at, an older paragraph could be anything.
            if shape.prompt.is_none() {
                break;
            }
        }
    }
    paragraphs.reverse();
    (paragraphs, ends_turn)
}

/// A reply's rows as they were drawn, without the glyph that opens it and the margin that the agent gives it.
pub fn reply_as_drawn(rows: &[Row], has_mark: bool) -> String {
    let mut lines: Vec<String> = rows.iter().map(|row| row.text.trim_end().into()).collect();
    if let Some(first) = lines.first_mut()
        && let Some((mark, _)) = first.trim_start().split_once(' ')
        && has_mark
        && !mark.contains(char::is_alphanumeric)
    {
        *first = first.replacen(mark, &" ".repeat(mark.chars().count()), 1);
    }
    let indent = |line: &String| line.find(|c| c != ' ');
    let margin = lines.iter().filter_map(indent).min().unwrap_or(0);
    let lines = lines.iter().map(|line| line.get(margin..).unwrap_or(""));
    lines
        .collect::<Vec<_>>()
        .join("\n")
        .trim_matches('\n')
        .into()
}

/// An entry's text without the glyph that opens it.
fn without_mark<'p>(entry: &'p Passage, entries_have_marks: bool) -> &'p str {
    let text = entry.text.trim();
    match text.split_once(' ') {
        Some((mark, rest)) if entries_have_marks && !mark.contains(char::is_alphanumeric) => rest,
        _ => text,
    }
}

/// Reads `1,234`, `999.9k` and `1.0M`.
fn number(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(['k', 'K', 'm', 'M', ' ']);
    let scale = match text[digits.len()..].trim() {
        "" => 1.0,
        "k" | "K" => 1e3,
        _ => 1e6,
    };
    Some((digits.replace(',', "").parse::<f64>().ok()? * scale).round() as u64)
}
