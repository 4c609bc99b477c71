//! Whose screen it is, when nobody has said.
//!
//! Every profile looks for its frame. The newest frame wins, and of several on the same rows, the most specific.
//! A screen with no frame goes to the `generic` profile.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::frame::{self, Frame, FrameContent, Liveness};
use super::pattern::Pattern;
use super::profile::Profile;
use super::regions::Regions;
use super::registry::Profiles;
use super::row_part::{RowPart, conversation};
use super::shell;
use crate::terminal::Row;
use crate::verdict::GENERIC;

/// How far from the bottom a shell's prompt can be when it has broken up an agent's box and footer.
const BOX_ROWS: usize = 8;
/// An agent changes between a few footers and dialogs all night.
const MAX_REMEMBERED_FRAMES: usize = 256;

/// The borders, marks and key hints that agents draw, and that a program which prints line by line does not.
static AGENT_INTERFACE: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"[─━═▀▄╌]{10}|^ *[╭╰┃▌]|^ *[●⏺•■∷⎿✦◆›✕] |^\$(?: |$)",
        r"|for shortcuts|[Ss]hift ?\+ ?[Tt]ab|[Cc]trl ?\+ ?[A-Za-z]| mode on",
    ))
});

/// A screen as one profile sees it.
pub struct Candidate<'a> {
    pub profile: Arc<Profile>,
    pub lines: Vec<RowPart<'a>>,
    pub frame: Frame<'a>,
}

/// Remembers whose frames the last screens showed, so that a long log does not ask every profile about every screen.
#[derive(Clone, Default)]
pub struct Recogniser {
    last: Option<Arc<Profile>>,
    /// The frames on which a profile has beaten all others.
    won: HashSet<FrameKey>,
}

type FrameKey = (String, Vec<u8>);

impl Recogniser {
    pub fn recognise<'a>(&mut self, profiles: &Profiles, rows: &'a [Row]) -> Candidate<'a> {
        let generic = || profiles.get(GENERIC).unwrap_or_else(|_| profiles.first());
        let Some(mut best) = self.best_framed(profiles, rows) else {
            return without_frame(generic(), rows);
        };
        best.look_for_death(false);
        // Agents copy each other's frames, so one with a stray row may belong to an agent that has no profile.
        let is_doubtful = matches!(best.frame.liveness, Liveness::Doubtful(_));
        if is_doubtful && !frame::has_signature(&best.profile, &best.lines) {
            best.profile = generic();
        }
        best
    }

    fn best_framed<'a>(&mut self, profiles: &Profiles, rows: &'a [Row]) -> Option<Candidate<'a>> {
        if let Some(profile) = &self.last
            && let Some(same) = Candidate::framed(profile.clone(), rows, false)
            && same.frame_key().is_some_and(|key| self.won.contains(&key))
        {
            return Some(same);
        }
        let best = ask_every_profile(profiles, rows)?;
        self.last = Some(best.profile.clone());
        if self.won.len() >= MAX_REMEMBERED_FRAMES {
            self.won.clear();
        }
        self.won.extend(best.frame_key());
        Some(best)
    }
}

fn without_frame(generic: Arc<Profile>, rows: &[Row]) -> Candidate<'_> {
    let mut plain = Candidate::known(generic, rows, false);
    // What passes for a finished turn in plain output proves nothing on an agent's screen.
    if plain.frame.is_live() && matches!(plain.frame.content, FrameContent::Bare) {
        let mut lines = plain.lines.iter();
        if let Some(row) = lines.rposition(|line| AGENT_INTERFACE.is_match(line.text)) {
            plain.frame.liveness = Liveness::Doubtful(row);
        }
    }
    plain
}

fn ask_every_profile<'a>(profiles: &Profiles, rows: &'a [Row]) -> Option<Candidate<'a>> {
    // A sign that starts with a line break must be found in the first row too.
    let text = format!("\n{}", Row::text_of(rows));
    let candidates = profiles.candidates(&text);
    let candidates = candidates.filter_map(|profile| Candidate::framed(profile, rows, false));
    candidates.reduce(|best, next| {
        let outranks = next.frame.outranks(&best.frame);
        if outranks.unwrap_or_else(|| next.familiarity() > best.familiarity()) {
            next
        } else {
            best
        }
    })
}

impl<'a> Candidate<'a> {
    fn framed(profile: Arc<Profile>, rows: &'a [Row], known: bool) -> Option<Self> {
        let lines = conversation(&profile, rows);
        let frame = frame::find(&profile, &lines, known)?;
        // For a program with no box, a menu above a shell's prompt is only old output.
        if profile.boxes.is_empty() && shell::prompt_at_end(&lines).is_some() {
            return None;
        }
        Some(Self {
            profile,
            lines,
            frame,
        })
    }

    /// The screen under the profile of an agent that is known, with or without a frame. `named` says that the user
    /// chose the profile.
    pub fn known(profile: Arc<Profile>, rows: &'a [Row], named: bool) -> Self {
        let mut candidate = Self::framed(profile.clone(), rows, true).unwrap_or_else(|| {
            let lines = conversation(&profile, rows);
            let liveness = shell::prompt_at_end(&lines).map_or(Liveness::Live, Liveness::Gone);
            Self {
                frame: Frame::bare(&lines, liveness),
                profile,
                lines,
            }
        });
        candidate.look_for_death(named);
        candidate
    }

    /// The profile's name, and the letters from the top of the frame down. Counts and spinners change all the time, and
    /// say nothing of whose frame it is. A frame with no letters could be anybody's, and has no key.
    fn frame_key(&self) -> Option<FrameKey> {
        let mut letters = Vec::new();
        for row in &self.lines[self.frame.rows.start..] {
            letters.extend(row.text.bytes().filter(u8::is_ascii_alphabetic));
        }
        (!letters.is_empty()).then(|| (self.profile.name.clone(), letters))
    }

    /// What decides between equally good frames: a rule that names the dialog, and then the agent's signature.
    fn familiarity(&self) -> (bool, bool) {
        let names_dialog = matches!(self.frame.content, FrameContent::Dialog { .. }) && {
            let regions = Regions::cut(&self.profile, &self.lines, None, &self.frame);
            let mut rules = self.profile.rules.iter();
            rules.any(|rule| rule.dialog && !rule.when.is_empty() && regions.meet(&rule.when))
        };
        (
            names_dialog,
            frame::has_signature(&self.profile, &self.lines),
        )
    }

    /// A killed agent leaves its frame behind, and the shell writes into it wherever the cursor was.
    fn look_for_death(&mut self, named: bool) {
        if self.frame.is_live_box() || matches!(self.frame.liveness, Liveness::Gone(_)) {
            return;
        }
        // A program with no box can print the same words and go on, so for it only the last rows count.
        let reach = if named && self.profile.boxes.is_empty() {
            2
        } else {
            BOX_ROWS
        };
        let start = if self.frame.rows.is_empty() {
            self.lines.len().saturating_sub(reach)
        } else {
            self.frame.rows.start
        };
        if let Some(prompt) = shell::prompt_after_death(&self.lines[start..]) {
            self.frame.liveness = Liveness::Gone(prompt);
        }
    }
}
