//! The verdict on one still screen, under one profile.

use super::claim;
use super::frame::{Content, Frame};
use super::line::Line;
use super::pattern::fits;
use super::profile::{Conditions, Profile, Rule};
use super::regions::{Region, Regions};
use super::reset::{Reset, length_of};
use crate::terminal::Screen;
use crate::text::{Fingerprint, head, tail};
use crate::time::Period;
use crate::verdict::{AgentState, Kind, Verdict};

/// Few enough that a 24-row terminal still shows them all when its footer grows.
const FINGERPRINT_ROWS: usize = 16;
/// Enough to tell a transcript that grows by equal rows from one that stands still.
const MOVEMENT_ROWS: usize = 60;
const MOST_INPUT_BYTES: usize = 4000;
const MOST_PROMPT_BYTES: usize = 200;

pub struct Judgement {
    pub verdict: Verdict,
    pub reset: Option<Reset>,
    /// The transcript's newest rows, without what changes by itself.
    pub transcript: Vec<String>,
    /// The rows behind the verdict, each with the part that it played.
    pub evidence: Vec<(usize, Option<Region>)>,
    /// The rule read the terminal's title.
    pub by_title: bool,
}

pub fn judge(
    profile: &Profile,
    screen: &Screen,
    rows: &[Line],
    frame: &Frame,
    named: bool,
) -> Judgement {
    let regions = Regions::cut(profile, rows, screen.title.as_deref(), frame);
    let steady = |row: &Line| steady_text(profile, row.text);
    let mut judgement = Judgement {
        verdict: Verdict {
            agent: profile.name.clone(),
            named,
            draft: Some(false),
            ..Verdict::default()
        },
        reset: None,
        transcript: rows[regions.transcript.saturating_sub(MOVEMENT_ROWS)..regions.transcript]
            .iter()
            .map(steady)
            .collect(),
        evidence: frame.rows.clone().map(|row| (row, None)).collect(),
        by_title: false,
    };
    let verdict = &mut judgement.verdict;
    if let Some(exit) = frame.exit {
        (verdict.state, verdict.rule) = (AgentState::Exited, Some("shell".into()));
        judgement.evidence.push((exit, Some(Region::Footer)));
    } else {
        let in_dialog = matches!(frame.content, Content::Dialog { .. });
        let applies = |rule: &&Rule| {
            rule.dialog == in_dialog && (named || !rule.named) && regions.meet(&rule.when)
        };
        // The rules of an agent that has a box take that box for granted.
        let is_readable = profile.boxes.is_empty() || !matches!(frame.content, Content::Bare);
        match profile.rules.iter().filter(|_| is_readable).find(applies) {
            Some(rule) => judgement.apply(rule, &regions),
            None if in_dialog => {
                (verdict.state, verdict.kind) = (AgentState::Blocked, Some(Kind::Menu));
                verdict.rule = Some("dialog".into());
            }
            None => {}
        }
        describe(
            &mut judgement.verdict,
            profile,
            &regions,
            frame,
            screen.has_styles,
        );
    }
    judgement.verdict.fingerprint = judgement.fingerprint(profile, &regions);
    judgement
}

impl Judgement {
    fn apply(&mut self, rule: &Rule, regions: &Regions) {
        let verdict = &mut self.verdict;
        (verdict.state, verdict.kind, verdict.rule) =
            (rule.state, rule.kind, Some(rule.name.clone()));
        (verdict.auto_resume, verdict.dismissible) = (rule.auto_resume, rule.dismissible);
        (verdict.interrupted, verdict.draft) = (rule.interrupted, Some(rule.draft));
        if rule.state == AgentState::Limited {
            let mut sources = [Region::Notice]
                .into_iter()
                .chain(rule.when.keys().copied());
            self.reset = sources.find_map(|region| Reset::find(&regions.get(region).text));
        }
        self.by_title = rule.when.contains_key(&Region::Title);
        for &region in rule.when.keys() {
            self.evidence.extend(
                regions
                    .get(region)
                    .lines
                    .iter()
                    .map(|(_, line)| (line.index, Some(region))),
            );
        }
    }

    fn fingerprint(&self, profile: &Profile, regions: &Regions) -> String {
        let mut fingerprint = Fingerprint::default();
        let newest = &self.transcript[self.transcript.len().saturating_sub(FINGERPRINT_ROWS)..];
        for row in newest.iter().filter(|row| !row.is_empty()) {
            fingerprint.add(row);
            fingerprint.add("\n");
        }
        for line in regions.get(Region::Dialog).text.lines() {
            fingerprint.add(steady_text(profile, line));
        }
        if let Some(selected) = self.verdict.menu.as_ref().and_then(|menu| menu.selected) {
            fingerprint.add(selected.to_string());
        }
        fingerprint.hex()
    }
}

fn steady_text(profile: &Profile, text: &str) -> String {
    let ticking: Vec<_> = profile
        .transcript
        .ticking
        .iter()
        .flat_map(|ticking| ticking.spans(text))
        .collect();
    if ticking.is_empty() {
        return text.trim().to_owned();
    }
    let steady = text
        .char_indices()
        .filter(|(at, _)| !ticking.iter().any(|span| span.contains(at)));
    steady.map(|(_, c)| c).collect::<String>().trim().to_owned()
}

/// Fills in all that does not depend on the rule.
fn describe(
    verdict: &mut Verdict,
    profile: &Profile,
    regions: &Regions,
    frame: &Frame,
    has_styles: bool,
) {
    match &frame.content {
        Content::Dialog { menu, .. } => {
            verdict.menu = menu.as_ref().map(|found| found.menu.clone())
        }
        Content::Input(lines) => {
            (verdict.draft, verdict.input) = draft(profile, lines, has_styles);
            if fits(&profile.input.other_mode, &regions.get(Region::Footer).text) {
                verdict.draft = Some(true);
            }
            // The key that dismisses a survey would join the text.
            verdict.dismissible &= verdict.draft == Some(false);
        }
        Content::Bare => {}
    }
    let count = |places: &Conditions| {
        places
            .iter()
            .find_map(|(region, test)| number(regions.find(test, regions.get(*region))?))
    };
    verdict.tokens = count(&profile.counts.tokens);
    verdict.background =
        count(&profile.counts.background).map_or(0, |count| count.try_into().unwrap_or(u32::MAX));

    let shape = &profile.transcript;
    if let Some(prompt) = &shape.prompt {
        let text_of =
            |entry| Some(head(regions.find(prompt, &entry)?.trim(), MOST_PROMPT_BYTES).to_owned());
        verdict.last_prompt = regions
            .newest_entries()
            .filter(|entry| !fits(&shape.aside, &entry.text))
            .find_map(text_of);
    }
    if let Some(completion) = shape
        .completion
        .as_ref()
        .filter(|_| verdict.state != AgentState::Working)
    {
        let line = [Region::Asides, Region::Last]
            .into_iter()
            .find_map(|at| regions.find(completion, regions.get(at)));
        verdict.completion_seconds = line
            .and_then(length_of)
            .map(|length: Period| length.as_millis() / 1000);
    }
    let last = &regions.get(Region::Last).text;
    let is_reply = || {
        shape.reply.fits(last)
            && !fits(&shape.prompt, last)
            && regions.get(Region::Notice).text.is_empty()
    };
    if verdict.state == AgentState::Idle && is_reply() {
        verdict.signal = claim::ending(last);
    }
}

/// Whether a person's text is in the box, and that text.
fn draft(profile: &Profile, lines: &[Line], has_styles: bool) -> (Option<bool>, Option<String>) {
    let whole = lines
        .iter()
        .map(|line| line.text)
        .collect::<Vec<_>>()
        .join("\n");
    if fits(&profile.input.placeholder, whole.trim()) {
        return (Some(false), None);
    }
    let dims = profile.input.suggestions;
    let rows: Vec<&str> = lines
        .iter()
        .map(|&line| {
            if dims {
                without_suggestion(line)
            } else {
                line.text
            }
        })
        .collect();
    let text = rows.join("\n");
    // Blank rows alone are a draft too: what is typed would start below them.
    if text.trim().is_empty() && (lines.len() == 1 || !whole.trim().is_empty()) {
        return (Some(false), None);
    }
    let is_sure =
        has_styles || !dims || text.starts_with(|c| profile.typing.mode_prefixes.contains(c));
    (
        is_sure.then_some(true),
        Some(tail(text.trim_end(), MOST_INPUT_BYTES).to_owned()),
    )
}

/// A line without its dimmed end. The cursor may cover that end's first character.
fn without_suggestion<'a>(line: Line<'a>) -> &'a str {
    let Some((at, last)) = line
        .text
        .char_indices()
        .rfind(|&(at, c)| c != ' ' && !line.style_at(at).dim)
    else {
        return "";
    };
    let end = at + last.len_utf8();
    line.text[..if end < line.text.len() && line.style_at(at).inverse {
        at
    } else {
        end
    }]
        .trim_end()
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
