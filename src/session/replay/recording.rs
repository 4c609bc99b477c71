//! Plays a terminal log to the machine, looking at the screen about as often as a live run does.

use std::io::Read;

use anyhow::Result;

use super::moment::Moment;
use super::rehearsal::Rehearsal;
use crate::detect::Reader;
use crate::machine::Event;
use crate::session::setup::Setup;
use crate::settings::Settings;
use crate::terminal::Log;
use crate::time::{Period, Timestamp};
use crate::verdict::AgentState;

/// Output that follows this closely is still the same frame.
const FRAME: Period = Period::millis(20);
const GAP: Period = Period::millis(200);
/// Spinners draw more often than this, so such a pause may be the end of a turn.
const PAUSE: Period = Period::millis(600);
/// How far into that pause a live run would look.
const LOOK_WHILE_WORKING: Period = Period::millis(250);
/// For output that does not pause.
const LONGEST_GAP: Period = Period::seconds(2);

struct Player<'a, R> {
    log: Log<R>,
    reader: Reader,
    rehearsal: Rehearsal,
    now: Timestamp,
    looked_at: Option<Timestamp>,
    /// The first and the last output since the last look.
    unseen: Option<(Timestamp, Timestamp)>,
    tell: &'a mut dyn FnMut(Moment) -> Result<()>,
}

/// A log with no times is one screen, played until the machine has nothing new to do.
pub fn replay_recording<R: Read>(
    log: Log<R>,
    reader: Reader,
    settings: Settings,
    start: Timestamp,
    tell: &mut dyn FnMut(Moment) -> Result<()>,
) -> Result<()> {
    let rehearsal = Rehearsal::new(Setup {
        settings,
        ..Setup::default()
    });
    let mut player = Player {
        log,
        reader,
        rehearsal,
        now: start,
        looked_at: None,
        unseen: None,
        tell,
    };
    while let Some(offset) = player.log.next_time()? {
        let at = start + offset;
        player.play_until(at)?;
        player.log.apply_next()?;
        player.now = at;
        player.unseen = Some((player.unseen.map_or(at, |(first, _)| first), at));
    }
    player.look()?;
    if !player.log.is_timed() {
        player.play_until(player.rehearsal.deadline().unwrap_or(Timestamp::MAX))?;
    }
    Ok(())
}

impl<R: Read> Player<'_, R> {
    fn look_at(&self, next_output: Timestamp) -> Option<Timestamp> {
        let Some((first, last)) = self.unseen else {
            return self.reader.recheck_at();
        };
        let quiet = match self.rehearsal.screen().state {
            AgentState::Working if next_output <= last + PAUSE => PAUSE,
            AgentState::Working => LOOK_WHILE_WORKING,
            _ => FRAME,
        };
        Some(
            (last + quiet)
                .min(first + LONGEST_GAP)
                .max(self.looked_at.map_or(first, |at| at + GAP)),
        )
    }

    fn play_until(&mut self, end: Timestamp) -> Result<()> {
        loop {
            let look_at = self.look_at(end);
            let Some(due) = look_at
                .into_iter()
                .chain(self.rehearsal.wake_at())
                .min()
                .filter(|due| *due < end)
            else {
                return Ok(());
            };
            self.now = self.now.max(due);
            if self.unseen.is_some() || look_at == Some(due) {
                self.look()
            } else {
                self.feed(Event::Tick {})
            }?;
        }
    }

    fn look(&mut self) -> Result<()> {
        (self.looked_at, self.unseen) = (Some(self.now), None);
        let verdict = self.reader.read(&self.log.screen(), self.now);
        if verdict.agent != self.rehearsal.screen().agent {
            self.rehearsal
                .setup
                .adopt(&*self.reader.profile(&verdict.agent)?);
        }
        self.feed(Event::Screen(Box::new(verdict)))
    }

    fn feed(&mut self, event: Event) -> Result<()> {
        self.rehearsal
            .feed(self.now, event)
            .into_iter()
            .try_for_each(&mut self.tell)
    }
}
