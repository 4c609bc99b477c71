//! The verdict on one still screen, under one profile.
//!
//! The profile's rules with conditions come first. Then come two rules that hold for every agent: a spinner is work,
//! and a message in an error's shape or colour is an error. The *fallback*, a profile's `idle` rule with no condition,
//! comes last, so that `idle` is never what is left of a message that nobody foresaw.

use super::draft::{self, BoxText};
use super::frame::{FrameContent, Liveness};
use super::pattern::fits;
use super::profile::{Profile, Region, Rule};
use super::recognise::Candidate;
use super::regions::Regions;
use super::reset::Reset;
use super::{activity, facts};
use crate::terminal::Screen;
use crate::text::{Fingerprint, tail};
use crate::verdict::{AgentState, Kind, Verdict};

/// Few enough that a 24-row terminal still shows them all when its footer grows.
const FINGERPRINT_ROWS: usize = 16;
/// Enough to tell a transcript that grows by equal rows from one that stands still.
const MOVEMENT_ROWS: usize = 60;
const MOST_INPUT_BYTES: usize = 4000;
/// How many of the agent's own messages in a row are looked through for an error.
const MOST_NOTES: usize = 8;

/// A verdict, with what the reader needs to compare this screen with the next.
#[derive(Default)]
pub struct Findings {
    pub verdict: Verdict,
    /// When the usage limit ends, as it is written.
    pub reset: Option<Reset>,
    /// The same for the window in `verdict.quota`.
    pub quota_reset: Option<Reset>,
    /// The transcript's newest rows, without what changes by itself.
    pub transcript: Vec<String>,
    /// The rows that may tick while the agent works.
    pub beside_box: Vec<String>,
    /// Text in the box that was taken for a hint only because the cursor is at its start.
    pub behind_cursor: Option<String>,
    /// Whether the footer shows the agent's auto mode. `None` if it does not tell.
    pub in_auto_mode: Option<bool>,
    pub in_manual_mode: bool,
    /// The rows behind the verdict, each with the part that it played.
    pub evidence: Vec<(usize, Option<Region>)>,
    /// The rows that `verdict.last_reply` ends, and whether a glyph may open the first.
    pub reply_rows: Option<std::ops::RangeInclusive<usize>>,
    pub reply_has_mark: bool,
    /// The rule read the terminal's title.
    pub by_title: bool,
}

pub fn judge(candidate: &Candidate, screen: &Screen, named: bool) -> Findings {
    let Candidate {
        profile,
        lines,
        frame,
    } = candidate;
    let mut regions = Regions::cut(profile, lines, screen.title.as_deref(), frame);
    let newest = &lines[regions.transcript.saturating_sub(MOVEMENT_ROWS)..regions.transcript];
    let mut findings = Findings {
        verdict: Verdict {
            agent: profile.name.clone(),
            named,
            draft: Some(false),
            ..Verdict::default()
        },
        transcript: Vec::from_iter(newest.iter().map(|row| steady_text(profile, row.text))),
        evidence: frame.rows.clone().map(|row| (row, None)).collect(),
        ..Findings::default()
    };
    match frame.liveness {
        Liveness::Gone(row) => {
            findings.conclude(AgentState::Exited, "shell");
            findings.evidence.push((row, Some(Region::Footer)));
        }
        Liveness::Doubtful(row) => {
            findings.conclude(AgentState::Unknown, "stray-row");
            findings.evidence.push((row, Some(Region::Footer)));
        }
        Liveness::Live => {
            let completion = facts::completion_seconds(profile, &regions);
            match &frame.content {
                FrameContent::Dialog { .. } => findings.judge_dialog(profile, &regions),
                FrameContent::Input(input) => {
                    findings.judge_transcript(profile, &mut regions, completion.is_some());
                    let text = draft::read(profile, input, screen, regions.has_colours);
                    findings.note_box_text(profile, &regions, text);
                    // Completions can cover the footer while there is text in the box.
                    if findings.verdict.input.is_none() {
                        findings.in_auto_mode = facts::in_auto_mode(profile, &regions);
                        findings.in_manual_mode = facts::in_manual_mode(profile, &regions);
                    }
                    findings.beside_box = activity::rows_beside_box(&regions);
                }
                FrameContent::Bare if profile.boxes.is_empty() => {
                    findings.judge_transcript(profile, &mut regions, completion.is_some());
                }
                // The rules of an agent that has a box take that box for granted.
                FrameContent::Bare => {}
            }
            let verdict = &mut findings.verdict;
            verdict.completion_seconds =
                completion.filter(|_| verdict.state != AgentState::Working);
            facts::describe(&mut findings, profile, &regions, frame);
            if let Some((window, reset)) = facts::quota(profile, &regions) {
                (findings.verdict.quota, findings.quota_reset) = (Some(window), reset);
            }
        }
    }
    findings.verdict.fingerprint = findings.fingerprint(profile, &regions);
    findings
}

impl Findings {
    fn judge_dialog(&mut self, profile: &Profile, regions: &Regions) {
        match self.first_rule(profile, regions, |rule| rule.dialog) {
            Some(rule) => self.apply(rule, regions),
            None => {
                self.conclude(AgentState::Blocked, "dialog");
                self.verdict.kind = Some(Kind::Menu);
            }
        }
    }

    fn judge_transcript(&mut self, profile: &Profile, regions: &mut Regions, turn_ended: bool) {
        let is_conditional = |rule: &Rule| !rule.dialog && !rule.is_fallback();
        let rule = self.first_rule(profile, regions, is_conditional);
        if rule.is_none_or(|rule| rule.state == AgentState::Idle)
            && let Some(region) = activity::spinner(regions, turn_ended)
        {
            self.conclude(AgentState::Working, "any-spinner");
            return self.cite(regions, region);
        }
        if let Some(rule) = rule {
            return self.apply(rule, regions);
        }
        // A note can follow the error that ended the turn, so the agent's own messages are read newest first.
        for _ in 0..MOST_NOTES {
            if regions.last_is_error() && self.verdict.rule.is_none() {
                self.conclude(AgentState::Error, "unknown-error");
                self.verdict.kind = facts::account_fault(regions);
                self.cite(regions, Region::Notice);
            }
            if !regions.step_back() {
                break;
            }
            if let Some(rule) = self.first_rule(profile, regions, is_conditional) {
                if rule.state != AgentState::Idle || self.verdict.rule.is_none() {
                    self.apply(rule, regions);
                }
                break;
            }
        }
        regions.return_to_newest();
        if self.verdict.rule.is_none()
            && let Some(fallback) = self.first_rule(profile, regions, Rule::is_fallback)
        {
            self.apply(fallback, regions);
        }
    }

    fn first_rule<'p>(
        &self,
        profile: &'p Profile,
        regions: &Regions,
        is_wanted: impl Fn(&Rule) -> bool,
    ) -> Option<&'p Rule> {
        profile.rules.iter().find(|rule| {
            is_wanted(rule) && (self.verdict.named || !rule.named) && regions.meet(&rule.when)
        })
    }

    fn conclude(&mut self, state: AgentState, rule: &str) {
        (self.verdict.state, self.verdict.rule) = (state, Some(rule.to_owned()));
    }

    fn cite(&mut self, regions: &Regions, region: Region) {
        for (_, line) in &regions.get(region).lines {
            self.evidence.push((line.index, Some(region)));
        }
    }

    fn apply(&mut self, rule: &Rule, regions: &Regions) {
        self.conclude(rule.state, &rule.name);
        let verdict = &mut self.verdict;
        (verdict.kind, verdict.draft) = (rule.kind, Some(rule.draft));
        (verdict.auto_resume, verdict.dismissible) = (rule.auto_resume, rule.dismissible);
        verdict.interrupted = rule.interrupted;
        if rule.kind == Some(Kind::Api) {
            verdict.kind = facts::account_fault(regions).or(rule.kind);
        }
        if rule.state == AgentState::Limited {
            let mut sources = [Region::Notice]
                .into_iter()
                .chain(rule.when.keys().copied());
            self.reset = sources.find_map(|region| Reset::find(&regions.get(region).text));
        }
        self.by_title = rule.when.contains_key(&Region::Title);
        for &region in rule.when.keys() {
            self.cite(regions, region);
        }
    }

    fn note_box_text(&mut self, profile: &Profile, regions: &Regions, text: BoxText) {
        match text {
            BoxText::Empty => self.verdict.draft = Some(false),
            BoxText::BehindCursor(text) => {
                self.verdict.draft = Some(false);
                self.behind_cursor = Some(text);
            }
            BoxText::DraftOrHint(text) => self.set_draft(None, &text),
            BoxText::Draft(text) => self.set_draft(Some(true), &text),
        }
        if fits(&profile.input.other_mode, &regions.get(Region::Footer).text) {
            (self.verdict.draft, self.verdict.dismissible) = (Some(true), false);
        }
    }

    pub fn set_draft(&mut self, draft: Option<bool>, text: &str) {
        self.verdict.draft = draft;
        self.verdict.input = Some(tail(text.trim_end(), MOST_INPUT_BYTES).to_owned());
        // The key that dismisses a survey would join the text.
        self.verdict.dismissible = false;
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
