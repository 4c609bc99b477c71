//! Verdicts on one terminal over time: whose screen it is, whether its transcript moves, when its limit ends.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::tz::TimeZone;

use super::explain::Explanation;
use super::frame::{self, Frame};
use super::judge::{Judgement, judge};
use super::pattern::Pattern;
use super::reset::Reset;
use super::{Profile, Profiles};
use crate::terminal::{Row, Screen};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, GENERIC, Verdict};

/// Older scrollback cannot change a verdict.
const MOST_ROWS: usize = 1000;

/// Only prompts that no agent uses: a bare `❯` or `>` could be either's.
static SHELL_PROMPT: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"^(?:\([^ ]+\) )?(?:[$#%]|[A-Za-z][-A-Za-z0-9_.]*[$#%]|➜ .*",
        r"|\[?[-A-Za-z0-9_.]+@[A-Za-z].*[^0-9][$#%>❯]|[^ ]+@[^ ]+[$#>]|(?:PS |[-A-Za-z0-9_.]+:)?[~/][^ ]*(?: .*)?[$#>❯])$",
    ))
});

#[derive(Clone)]
pub struct Reader {
    profiles: Profiles,
    /// The only profile to try, if it was named or pinned.
    only: Option<Arc<Profile>>,
    named: bool,
    zone: TimeZone,
    /// The transcript as last seen beside an empty box.
    transcript: Option<Vec<String>>,
    moved_at: Option<Timestamp>,
    recheck_at: Option<Timestamp>,
    limit: Option<(Reset, Option<Timestamp>)>,
}

impl Reader {
    /// How long a transcript must stand still before an agent that shows no sign of work is idle.
    pub const SETTLE: Period = Period::seconds(1);

    /// `zone` is for reset times that name none.
    pub fn new(profiles: Profiles, named: Option<&str>, zone: TimeZone) -> Result<Self> {
        let only = named.map(|name| profiles.get(name)).transpose()?;
        let named = only.is_some();
        Ok(Self { profiles, only, named, zone, transcript: None, moved_at: None, recheck_at: None, limit: None })
    }

    /// Keeps to this agent's profile from now on.
    pub fn pin(&mut self, agent: &str) -> Result<()> {
        self.only = Some(self.profiles.get(agent)?);
        Ok(())
    }

    pub fn profile(&self, agent: &str) -> Result<Arc<Profile>> {
        self.profiles.get(agent)
    }

    pub fn read(&mut self, screen: &Screen, now: Timestamp) -> Verdict {
        self.observe(screen, now).verdict
    }

    /// When the last verdict lapses even if the screen stays as it is.
    pub fn recheck_at(&self) -> Option<Timestamp> {
        self.recheck_at
    }

    /// What `read` would say, and why.
    pub fn explain(&self, screen: &Screen, now: Timestamp) -> Explanation {
        Explanation::new(self.clone().observe(screen, now), newest_rows(screen), screen.title.as_deref())
    }

    fn observe(&mut self, screen: &Screen, now: Timestamp) -> Judgement {
        let rows = newest_rows(screen);
        let (profile, frame) = self.recognise(rows);
        let mut judgement = judge(&profile, screen, rows, &frame, self.named);
        let has_frame = !frame.rows.is_empty();
        if !has_frame && !profile.boxes.is_empty() && frame.exit.is_none() {
            // This agent's rules take its box for granted.
            let Verdict { agent, named, fingerprint, draft, .. } = judgement.verdict;
            judgement.verdict = Verdict { agent, named, fingerprint, draft, ..Verdict::default() };
        }
        self.follow_movement(&mut judgement, now);
        self.fix_reset(&mut judgement, now);
        judgement
    }

    fn recognise<'a>(&self, rows: &'a [Row]) -> (Arc<Profile>, Frame<'a>) {
        let found = match &self.only {
            Some(profile) => frame::find(profile, rows, true).map(|frame| (profile.clone(), frame)),
            None => self.lowest_frame(rows),
        };
        found.unwrap_or_else(|| {
            let profile =
                self.only.clone().or(self.profiles.get(GENERIC).ok()).unwrap_or_else(|| self.profiles.first());
            let shell = rows.len().checked_sub(1).filter(|&last| SHELL_PROMPT.is_match(&rows[last].text));
            let menu = frame::find(&profile, rows, true).filter(|_| shell.is_none());
            (profile, menu.unwrap_or_else(|| Frame::bare(rows, shell)))
        })
    }

    fn lowest_frame<'a>(&self, rows: &'a [Row]) -> Option<(Arc<Profile>, Frame<'a>)> {
        let mut best: Option<(Arc<Profile>, Frame)> = None;
        for profile in self.profiles.all().filter(|profile| !profile.boxes.is_empty()) {
            let Some(frame) = frame::find(&profile, rows, false) else { continue };
            if best.as_ref().is_none_or(|(_, best)| frame.beats(best)) {
                let is_final = frame.is_live_box();
                best = Some((profile, frame));
                if is_final {
                    break;
                }
            }
        }
        best
    }

    fn follow_movement(&mut self, judgement: &mut Judgement, now: Timestamp) {
        let verdict = &mut judgement.verdict;
        // A draft pushes the transcript about, and its pop-ups cover it.
        let rows =
            (verdict.draft != Some(true) && verdict.state != AgentState::Unknown).then(|| judgement.transcript.clone());
        if let Some((old, new)) = self.transcript.as_ref().zip(rows.as_ref()) {
            // Rows that scroll off the top or back in are no news.
            let is_same = old.iter().rev().zip(new.iter().rev()).all(|(old, new)| old == new);
            if !is_same || old.is_empty() && !new.is_empty() {
                self.moved_at = Some(now);
            }
        }
        self.transcript = rows;
        let may_be_streaming = verdict.state == AgentState::Idle && verdict.completion_seconds.is_none();
        let lapses_at = self.moved_at.filter(|&moved_at| moved_at <= now).map(|moved_at| moved_at + Self::SETTLE);
        self.recheck_at = lapses_at.filter(|&lapses_at| may_be_streaming && now < lapses_at);
        if self.recheck_at.is_some() {
            (verdict.state, verdict.rule, verdict.signal) = (AgentState::Working, Some("movement".into()), None);
        }
    }

    /// "3pm" means the 3pm after the banner appeared, however long it then stays on screen.
    fn fix_reset(&mut self, judgement: &mut Judgement, now: Timestamp) {
        match judgement.reset.take().filter(|_| judgement.verdict.state == AgentState::Limited) {
            Some(reset) => {
                let known = self.limit.take().filter(|(known, _)| *known == reset);
                let instant = known.map_or_else(|| reset.instant(now, &self.zone), |(_, instant)| instant);
                judgement.verdict.resets_at = instant;
                self.limit = Some((reset, instant));
            }
            None if matches!(judgement.verdict.state, AgentState::Working | AgentState::Idle) => self.limit = None,
            None => {}
        }
    }
}

fn newest_rows(screen: &Screen) -> &[Row] {
    &screen.rows[screen.rows.len().saturating_sub(MOST_ROWS)..]
}
