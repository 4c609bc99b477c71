//! Verdicts on one terminal over time: whose screen it is, whether its transcript moves, when its limit ends.

use std::sync::Arc;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::explain::Explanation;
use super::frame::{self, Frame};
use super::judge::{Judgement, judge};
use super::line::{Line, conversation};
use super::reset::Reset;
use super::{Profile, Profiles, shell};
use crate::terminal::{Row, Screen};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, GENERIC, MOVEMENT, MOVEMENT_LASTS, Verdict};

/// Older scrollback cannot change a verdict.
const MOST_ROWS: usize = 1000;

/// Where a shell's prompt can be when it has broken up an agent's box and footer.
const BOX_ROWS: usize = 8;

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
    pub const SETTLE: Period = MOVEMENT_LASTS;

    /// `zone` is for reset times that name none.
    pub fn new(profiles: Profiles, named: Option<&str>, zone: TimeZone) -> Result<Self> {
        let only = named.map(|name| profiles.get(name)).transpose()?;
        let named = only.is_some();
        Ok(Self {
            profiles,
            only,
            named,
            zone,
            transcript: None,
            moved_at: None,
            recheck_at: None,
            limit: None,
        })
    }

    /// Keeps to this agent's profile from now on.
    pub fn pin(&mut self, agent: &str) -> Result<()> {
        self.only = Some(self.profiles.get(agent)?);
        Ok(())
    }

    /// The profile that the user asked for, as opposed to a recognised or pinned one.
    pub fn named(&self) -> Option<&str> {
        self.only
            .as_ref()
            .filter(|_| self.named)
            .map(|profile| profile.name.as_str())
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
        Explanation::new(
            self.clone().observe(screen, now),
            newest_rows(screen),
            screen.title.as_deref(),
        )
    }

    fn observe(&mut self, screen: &Screen, now: Timestamp) -> Judgement {
        let Sighting {
            profile,
            lines,
            frame,
        } = self.recognise(newest_rows(screen));
        let mut judgement = judge(&profile, screen, &lines, &frame, self.named);
        self.follow_movement(&mut judgement, now);
        self.fix_reset(&mut judgement, now);
        judgement
    }

    fn recognise<'a>(&self, rows: &'a [Row]) -> Sighting<'a> {
        let framed = match &self.only {
            Some(profile) => Sighting::of(profile.clone(), rows, true),
            None => self.lowest_frame(rows),
        };
        let mut sighting = framed.unwrap_or_else(|| {
            let profile = self
                .only
                .clone()
                .or_else(|| self.profiles.get(GENERIC).ok());
            Sighting::frameless(profile.unwrap_or_else(|| self.profiles.first()), rows)
        });
        let Sighting {
            profile,
            lines,
            frame,
        } = &mut sighting;
        if frame.exit.is_none() && !frame.is_live_box() {
            // An agent that has no box goes on below an old death as below any other output.
            let reach = if self.named && profile.boxes.is_empty() {
                2
            } else {
                BOX_ROWS
            };
            let start = if frame.rows.is_empty() {
                lines.len().saturating_sub(reach)
            } else {
                frame.rows.start
            };
            frame.exit = shell::prompt_after_death(&lines[start..]);
        }
        sighting
    }

    fn lowest_frame<'a>(&self, rows: &'a [Row]) -> Option<Sighting<'a>> {
        let mut best: Option<Sighting> = None;
        let text = Row::text_of(rows);
        for next in self
            .profiles
            .candidates(&text)
            .filter_map(|profile| Sighting::of(profile, rows, false))
        {
            if best
                .as_ref()
                .is_none_or(|best| next.frame.beats(&best.frame))
                && best.insert(next).frame.is_live_box()
            {
                break;
            }
        }
        best
    }

    fn follow_movement(&mut self, judgement: &mut Judgement, now: Timestamp) {
        let verdict = &mut judgement.verdict;
        self.recheck_at = None;
        // It may be half painted, so the next screen is compared with the one before it.
        if verdict.state == AgentState::Unknown {
            return;
        }
        // A draft pushes the transcript about, and its pop-ups cover it.
        let rows = (verdict.draft != Some(true)).then(|| judgement.transcript.clone());
        if let Some((old, new)) = self.transcript.as_ref().zip(rows.as_ref()) {
            // Rows that scroll off the top or back in are no news.
            let is_same = old
                .iter()
                .rev()
                .zip(new.iter().rev())
                .all(|(old, new)| old == new);
            if !is_same || old.is_empty() && !new.is_empty() {
                self.moved_at = Some(now);
            }
        }
        self.transcript = rows;
        let may_be_streaming =
            verdict.state == AgentState::Idle && verdict.completion_seconds.is_none();
        let lapses_at = self
            .moved_at
            .filter(|&moved_at| moved_at <= now)
            .map(|moved_at| moved_at + Self::SETTLE);
        self.recheck_at = lapses_at.filter(|&lapses_at| may_be_streaming && now < lapses_at);
        if self.recheck_at.is_some() {
            (verdict.state, verdict.rule, verdict.signal) =
                (AgentState::Working, Some(MOVEMENT.into()), None);
        }
    }

    /// "3pm" means the 3pm after the banner appeared, however long it then stays on screen.
    fn fix_reset(&mut self, judgement: &mut Judgement, now: Timestamp) {
        match judgement
            .reset
            .take()
            .filter(|_| judgement.verdict.state == AgentState::Limited)
        {
            Some(reset) => {
                let known = self.limit.take().filter(|(known, _)| *known == reset);
                let instant =
                    known.map_or_else(|| reset.instant(now, &self.zone), |(_, instant)| instant);
                judgement.verdict.resets_at = instant;
                self.limit = Some((reset, instant));
            }
            None if matches!(
                judgement.verdict.state,
                AgentState::Working | AgentState::Idle
            ) =>
            {
                self.limit = None
            }
            None => {}
        }
    }
}

/// A screen as one profile sees it.
struct Sighting<'a> {
    profile: Arc<Profile>,
    lines: Vec<Line<'a>>,
    frame: Frame<'a>,
}

impl<'a> Sighting<'a> {
    fn of(profile: Arc<Profile>, rows: &'a [Row], sure: bool) -> Option<Self> {
        let lines = conversation(&profile, rows);
        // With no box to go by, a menu above a shell's prompt is only old output.
        let frame = frame::find(&profile, &lines, sure)
            .filter(|_| !profile.boxes.is_empty() || shell::prompt(&lines).is_none())?;
        Some(Self {
            profile,
            lines,
            frame,
        })
    }

    fn frameless(profile: Arc<Profile>, rows: &'a [Row]) -> Self {
        Self::of(profile.clone(), rows, true).unwrap_or_else(|| {
            let lines = conversation(&profile, rows);
            Self {
                frame: Frame::bare(&lines, shell::prompt(&lines)),
                profile,
                lines,
            }
        })
    }
}

fn newest_rows(screen: &Screen) -> &[Row] {
    &screen.rows[screen.rows.len().saturating_sub(MOST_ROWS)..]
}
