//! Verdicts on one terminal over time: whose screen it is, whether its transcript moves, when its limit ends.

use std::sync::Arc;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::activity;
use super::explain::Explanation;
use super::judge::{Findings, judge};
use super::profile::Profile;
use super::recognise::{Candidate, Recogniser};
use super::registry::Profiles;
use super::reset::Reset;
use crate::terminal::{Row, Screen};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, MOVEMENT, MOVEMENT_LASTS, Role, Verdict};

/// Older scrollback cannot change a verdict.
const MOST_ROWS: usize = 1000;

/// Longer than the second between two ticks of a clock.
const TICK_LASTS: Period = Period::millis(1500);

/// The agent draws the end of its reply within this time of saying that the turn is over.
const LAST_DRAW_LAG: Period = Period::seconds(1);
const LAST_DRAW_LASTS: Period = Period::millis(300);

/// The rule for a prompt with nothing below it, and how long that may wait for its spinner.
const UNANSWERED: &str = "unanswered";
const SPINNER_LAG: Period = Period::seconds(5);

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
    old_prompt: OldPrompt,
    /// The draft that the box held when it was last seen.
    draft: Option<String>,
    /// The agent was in its auto mode when it last showed a mode other than planning.
    was_in_auto_mode: bool,
    shows_manual_mode: bool,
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
            old_prompt: OldPrompt::default(),
            draft: None,
            was_in_auto_mode: false,
            shows_manual_mode: false,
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

    /// Whether the last screen had an empty box, and a footer which says that the agent asks before each edit.
    pub fn shows_manual_mode(&self) -> bool {
        self.shows_manual_mode
    }

    /// The agent has said that its turn is over, so what it draws last need not stand still for as long.
    pub fn note_turn_end(&mut self, now: Timestamp) {
        self.movement.turn_ended_at = Some(now);
        self.movement.recheck_at = self.movement.recheck_at.and(Some(now));
    }

    /// When the last verdict lapses even if the screen stays as it is.
    pub fn recheck_at(&self) -> Option<Timestamp> {
        self.movement.recheck_at.or(self.old_prompt.recheck_at)
    }

    /// What `read` would say, and why.
    pub fn explain(&self, screen: &Screen, now: Timestamp) -> Explanation {
        Explanation::new(
            self.clone().observe(screen, now),
            newest_rows(screen),
            screen.title.as_deref(),
        )
    }

    /// All of the reply of which `read` gives the end.
    pub fn drawn_reply(&self, screen: &Screen, now: Timestamp) -> Option<DrawnReply> {
        let findings = self.clone().observe_rows(screen, &screen.rows, now);
        findings.verdict.last_reply?;
        let range = findings.reply_rows?;
        let above = screen.rows.get(..*range.start())?;
        Some(DrawnReply {
            text: super::facts::reply_as_drawn(screen.rows.get(range)?, findings.reply_has_mark),
            may_lack_start: above.iter().all(|row| row.text.trim().is_empty()),
        })
    }

    fn observe(&mut self, screen: &Screen, now: Timestamp) -> Findings {
        self.observe_rows(screen, newest_rows(screen), now)
    }

    fn observe_rows(&mut self, screen: &Screen, rows: &[Row], now: Timestamp) -> Findings {
        let named = self.named.is_some();
        let candidate = match self.pinned.as_ref().or(self.named.as_ref()) {
            Some(profile) => Candidate::known(profile.clone(), rows, named),
            None => self.recogniser.recognise(&self.profiles, rows),
        };
        let mut findings = judge(&candidate, screen, named);
        self.old_prompt.follow(&mut findings.verdict, now);
        self.follow_draft(&mut findings);
        self.follow_mode(&mut findings);
        self.movement.follow(&mut findings, now);
        self.fix_resets(&mut findings, now);
        findings
    }

    /// Without colours, a draft looks like a hint once its writer moves the cursor to its start.
    fn follow_draft(&mut self, findings: &mut Findings) {
        if let Some((text, draft)) = findings.behind_cursor.take().zip(self.draft.as_ref())
            && (draft.contains(&text) || text.contains(draft))
        {
            findings.set_draft(Some(true), &text);
        }
        if findings.verdict.state != AgentState::Unknown {
            self.draft = findings.verdict.input.clone();
        }
    }

    /// A plan's dialog offers auto mode in the same words whether or not that is a new right.
    fn follow_mode(&mut self, findings: &mut Findings) {
        self.shows_manual_mode = findings.in_manual_mode;
        self.was_in_auto_mode = findings.in_auto_mode.unwrap_or(self.was_in_auto_mode);
        for row in findings
            .verdict
            .menu
            .iter_mut()
            .flat_map(|menu| &mut menu.rows)
        {
            if self.was_in_auto_mode && row.roles.contains(&Role::AutoMode) {
                row.roles.push(Role::KeepAutoMode);
            }
        }
    }

    fn fix_resets(&mut self, findings: &mut Findings, now: Timestamp) {
        let verdict = &mut findings.verdict;
        if let Some(reset) = findings.reset.take() {
            verdict.resets_at = self.limit_reset.instant(reset, now, &self.zone);
        } else if matches!(verdict.state, AgentState::Working | AgentState::Idle) {
            self.limit_reset = FirstSeen::default();
        }
        match (&mut verdict.quota, findings.quota_reset.take()) {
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

/// An agent that was killed before it had answered shows that prompt again when it resumes, but does not work on it.
#[derive(Clone, Default)]
struct OldPrompt {
    has_seen_work: bool,
    /// The fingerprint of the transcript that ends in the prompt, and when it was first seen.
    seen: Option<(String, Timestamp)>,
    recheck_at: Option<Timestamp>,
}

impl OldPrompt {
    fn follow(&mut self, verdict: &mut Verdict, now: Timestamp) {
        self.recheck_at = None;
        self.has_seen_work |= verdict.state == AgentState::Working;
        if self.has_seen_work || verdict.rule.as_deref() != Some(UNANSWERED) {
            return;
        }
        // Text in the box can push the transcript about.
        if verdict.draft == Some(false) {
            self.seen.take_if(|seen| seen.0 != verdict.fingerprint);
        }
        let (_, since) = self.seen.get_or_insert((verdict.fingerprint.clone(), now));
        if now >= *since + SPINNER_LAG {
            (verdict.state, verdict.rule) = (AgentState::Idle, Some("old-prompt".into()));
        } else {
            self.recheck_at = Some(*since + SPINNER_LAG);
        }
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
    turn_ended_at: Option<Timestamp>,
    recheck_at: Option<Timestamp>,
}

impl Movement {
    fn follow(&mut self, findings: &mut Findings, now: Timestamp) {
        let verdict = &mut findings.verdict;
        self.recheck_at = None;
        // It may be half painted, so the next screen is compared with the one before it.
        if verdict.state == AgentState::Unknown {
            return;
        }
        // A draft pushes the transcript about, and its pop-ups cover it.
        let has_draft = verdict.draft == Some(true);
        let rows = (!has_draft).then(|| std::mem::take(&mut findings.transcript));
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
            std::mem::take(&mut findings.beside_box),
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
        let is_last_draw = self.moved_at <= self.turn_ended_at.map(|at| at + LAST_DRAW_LAG);
        let lasts = if is_last_draw {
            LAST_DRAW_LASTS
        } else {
            MOVEMENT_LASTS
        };
        let lapses_at = lapse(self.moved_at, lasts).max(lapse(self.ticked_at, TICK_LASTS));
        self.recheck_at = lapses_at.filter(|&lapses_at| now < lapses_at);
        if self.recheck_at.is_some() {
            (verdict.state, verdict.rule) = (AgentState::Working, Some(MOVEMENT.into()));
            (verdict.signal, verdict.last_reply) = (None, None);
        }
    }
}

pub struct DrawnReply {
    pub text: String,
    /// Nothing shows above it.
    pub may_lack_start: bool,
}

fn newest_rows(screen: &Screen) -> &[Row] {
    &screen.rows[screen.rows.len().saturating_sub(MOST_ROWS)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(reader: &mut Reader, transcript: &str, millis: u64) -> AgentState {
        let text = format!("{transcript}\n\n────\n❯\n────\n  ? for shortcuts");
        let rows = text.lines().map(|text| Row {
            text: text.into(),
            ..Row::default()
        });
        let screen = Screen {
            rows: rows.collect(),
            ..Screen::default()
        };
        reader
            .read(&screen, Timestamp::UNIX_EPOCH + Period::millis(millis))
            .state
    }

    fn reader() -> Reader {
        Reader::new(Profiles::built_in(), Some("claude"), TimeZone::UTC).unwrap()
    }

    #[test]
    fn an_unanswered_prompt_becomes_idle_only_in_an_agent_that_has_not_worked() {
        let (mut resumed, mut frozen) = (reader(), reader());
        assert_eq!(state(&mut frozen, "✻ Working…", 0), AgentState::Working);
        for (reader, later) in [
            (&mut resumed, AgentState::Idle),
            (&mut frozen, AgentState::Unknown),
        ] {
            assert_eq!(state(reader, "❯ Go", 1000), AgentState::Unknown);
            assert_eq!(state(reader, "❯ Go", 5900), AgentState::Unknown);
            assert_eq!(state(reader, "❯ Go", 6000), later);
        }
    }

    #[test]
    fn a_signalled_end_shortens_the_wait_for_the_last_draw_but_not_for_later_ones() {
        let mut reader = reader();
        state(&mut reader, "● One", 0);
        reader.note_turn_end(Timestamp::UNIX_EPOCH);
        assert_eq!(state(&mut reader, "● One two", 100), AgentState::Working);
        assert_eq!(state(&mut reader, "● One two", 400), AgentState::Idle);
        state(&mut reader, "● One two three", 2000);
        assert_eq!(
            state(&mut reader, "● One two three", 2900),
            AgentState::Working
        );
    }
}
