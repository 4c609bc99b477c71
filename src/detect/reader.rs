//! Verdicts on one terminal over time: whose screen it is, whether its transcript moves, when its limit ends.

use std::sync::Arc;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::activity;
use super::explain::Explanation;
use super::judge::{Judgement, judge};
use super::profile::Profile;
use super::recognise::{Candidate, Recogniser};
use super::registry::Profiles;
use super::reset::Reset;
use crate::terminal::{Row, Screen};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, MOVEMENT, MOVEMENT_LASTS, Verdict};

/// Older scrollback cannot change a verdict.
const MOST_ROWS: usize = 1000;

/// Longer than the second between two ticks of a clock.
const TICK_LASTS: Period = Period::millis(1500);

#[derive(Clone)]
pub struct Reader {
    profiles: Profiles,
    /// The profile that the user asked for.
    named: Option<Arc<Profile>>,
    /// The profile of the agent that was found in the terminal.
    pinned: Option<Arc<Profile>>,
    recogniser: Recogniser,
    zone: TimeZone,
    movement: Movement,
    /// The draft that the box held when it was last seen.
    draft: Option<String>,
    limit_reset: FirstSeen,
    quota_reset: FirstSeen,
}

impl Reader {
    /// How long a transcript must stand still before an agent that shows no sign of work is idle.
    pub const SETTLE: Period = MOVEMENT_LASTS;

    /// `zone` is for reset times that name none.
    pub fn new(profiles: Profiles, named: Option<&str>, zone: TimeZone) -> Result<Self> {
        Ok(Self {
            named: named.map(|name| profiles.get(name)).transpose()?,
            profiles,
            pinned: None,
            recogniser: Recogniser::default(),
            zone,
            movement: Movement::default(),
            draft: None,
            limit_reset: FirstSeen::default(),
            quota_reset: FirstSeen::default(),
        })
    }

    /// Keeps to this agent's profile from now on.
    pub fn pin(&mut self, agent: &str) -> Result<()> {
        self.pinned = Some(self.profiles.get(agent)?);
        Ok(())
    }

    /// Goes back to the named profile, or to recognising each screen.
    pub fn unpin(&mut self) {
        self.pinned = None;
    }

    /// The profile that the user asked for, as opposed to a recognised or pinned one.
    pub fn named(&self) -> Option<&str> {
        self.named.as_ref().map(|profile| profile.name.as_str())
    }

    pub fn profiles(&self) -> &Profiles {
        &self.profiles
    }

    pub fn profile(&self, agent: &str) -> Result<Arc<Profile>> {
        self.profiles.get(agent)
    }

    pub fn read(&mut self, screen: &Screen, now: Timestamp) -> Verdict {
        self.observe(screen, now).verdict
    }

    /// When the last verdict lapses even if the screen stays as it is.
    pub fn recheck_at(&self) -> Option<Timestamp> {
        self.movement.recheck_at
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
        let (rows, named) = (newest_rows(screen), self.named.is_some());
        let candidate = match self.pinned.as_ref().or(self.named.as_ref()) {
            Some(profile) => Candidate::known(profile.clone(), rows, named),
            None => self.recogniser.recognise(&self.profiles, rows),
        };
        let mut judgement = judge(&candidate, screen, named);
        self.follow_draft(&mut judgement);
        self.movement.follow(&mut judgement, now);
        self.fix_resets(&mut judgement, now);
        judgement
    }

    /// Without colours, a draft looks like a hint once its writer moves the cursor to its start.
    fn follow_draft(&mut self, judgement: &mut Judgement) {
        if let Some((text, draft)) = judgement.behind_cursor.take().zip(self.draft.as_ref())
            && (draft.contains(&text) || text.contains(draft))
        {
            judgement.set_draft(Some(true), &text);
        }
        if judgement.verdict.state != AgentState::Unknown {
            self.draft = judgement.verdict.input.clone();
        }
    }

    fn fix_resets(&mut self, judgement: &mut Judgement, now: Timestamp) {
        let verdict = &mut judgement.verdict;
        if let Some(reset) = judgement.reset.take() {
            verdict.resets_at = self.limit_reset.instant(reset, now, &self.zone);
        } else if matches!(verdict.state, AgentState::Working | AgentState::Idle) {
            self.limit_reset = FirstSeen::default();
        }
        match (&mut verdict.quota, judgement.quota_reset.take()) {
            (Some(quota), Some(reset)) => {
                quota.resets_at = self.quota_reset.instant(reset, now, &self.zone);
            }
            _ => self.quota_reset = FirstSeen::default(),
        }
    }
}

/// "3pm" means the 3pm after the banner appeared, however long it then stays on screen.
#[derive(Clone, Default)]
struct FirstSeen(Option<(Reset, Option<Timestamp>)>);

impl FirstSeen {
    fn instant(&mut self, reset: Reset, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let instant = match &self.0 {
            Some((known, instant)) if *known == reset => *instant,
            _ => reset.instant(now, zone),
        };
        self.0 = Some((reset, instant));
        instant
    }
}

/// Work that no still screen shows: a transcript that grows, or a row that ticks beside the box.
#[derive(Clone, Default)]
struct Movement {
    /// The transcript as last seen beside an empty box.
    transcript: Option<Vec<String>>,
    beside_box: Vec<String>,
    moved_at: Option<Timestamp>,
    ticked_at: Option<Timestamp>,
    recheck_at: Option<Timestamp>,
}

impl Movement {
    fn follow(&mut self, judgement: &mut Judgement, now: Timestamp) {
        let verdict = &mut judgement.verdict;
        self.recheck_at = None;
        // It may be half painted, so the next screen is compared with the one before it.
        if verdict.state == AgentState::Unknown {
            return;
        }
        // A draft pushes the transcript about, and its pop-ups cover it.
        let has_draft = verdict.draft == Some(true);
        let rows = (!has_draft).then(|| std::mem::take(&mut judgement.transcript));
        if let Some((old, new)) = self.transcript.as_ref().zip(rows.as_ref()) {
            // Rows that scroll off the top or back in are no news.
            let mut pairs = old.iter().rev().zip(new.iter().rev());
            if pairs.any(|(old, new)| old != new) || old.is_empty() && !new.is_empty() {
                self.moved_at = Some(now);
            }
        }
        self.transcript = rows;
        let before = std::mem::replace(
            &mut self.beside_box,
            std::mem::take(&mut judgement.beside_box),
        );
        if verdict.state != AgentState::Idle || verdict.completion_seconds.is_some() {
            // A spinner that a rule knows has ended when it goes, so its ticks need no waiting out.
            self.ticked_at = None;
            return;
        }
        if !has_draft && activity::has_ticked(&before, &self.beside_box) {
            self.ticked_at = Some(now);
        }
        let lapse = |at: Option<Timestamp>, lasts| Some(at.filter(|&at| at <= now)? + lasts);
        let lapses_at = lapse(self.moved_at, MOVEMENT_LASTS).max(lapse(self.ticked_at, TICK_LASTS));
        self.recheck_at = lapses_at.filter(|&lapses_at| now < lapses_at);
        if self.recheck_at.is_some() {
            (verdict.state, verdict.rule) = (AgentState::Working, Some(MOVEMENT.into()));
            (verdict.signal, verdict.last_reply) = (None, None);
        }
    }
}

fn newest_rows(screen: &Screen) -> &[Row] {
    &screen.rows[screen.rows.len().saturating_sub(MOST_ROWS)..]
}
