//! Verified typing: check the pane, type, see the echo, press Enter, see the reaction.

use anyhow::Result;

use super::answer::{DialogAnswer, DialogReply};
use super::interface::Pane;
use super::paste;
use super::watcher::{Look, Watcher};
use crate::detect::Typing;
use crate::machine::{Action, Event, Key, Outcome, is_echo_of};
use crate::text::tail;
use crate::time::Period;
use crate::verdict::{AgentState, GENERIC, Kind, Verdict};

const GLANCE: Period = Period::millis(40);
const ECHO_PATIENCE: Period = Period::seconds(15);
const REACTION_PATIENCE: Period = Period::seconds(3);
/// A list of suggestions needs this long to catch up with a `/command`.
const COMMAND_GAP: Period = Period::millis(300);
const MOST_ENTERS: usize = 3;
const MOST_MENU_MOVES: usize = 30;

/// Why keys did not get through.
#[derive(Debug)]
pub enum Miss {
    Refused(String),
    Failed(String),
    Broken(anyhow::Error),
}

impl From<anyhow::Error> for Miss {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Miss> {
    Err(Miss::Refused(reason.into()))
}

fn fail(reason: &str) -> Result<(), Miss> {
    Err(Miss::Failed(reason.into()))
}

pub struct Typist<'a, P>(pub &'a mut Watcher<P>);

impl<P: Pane> Typist<'_, P> {
    /// Types a person's or a script's text, and says how it went.
    pub fn send(&mut self, text: &str) -> Result<Event> {
        self.report(None, |typist| {
            let verdict = typist.0.look_for_movement()?.verdict.clone();
            if verdict.state == AgentState::Limited
                && verdict.resets_at.is_some_and(|at| at > typist.0.pane.now())
            {
                return refuse("the agent is at a usage limit that has not reset");
            }
            typist.check_prompt()?;
            typist.type_and_submit(text)
        })
    }

    /// Carries out one of the machine's actions, and says how it went.
    pub fn perform(&mut self, action: &Action) -> Result<Event> {
        self.report(Some(action.ticket()), |typist| match action {
            Action::Type {
                text,
                on,
                fingerprint,
                typed,
                ..
            } => typist.type_on(text, *on, fingerprint, *typed),
            Action::Choose { label, kind, .. } => typist.choose(label, *kind),
            Action::Press { key, .. } => typist.press(*key),
            _ => refuse("this action sends no keys"),
        })
    }

    /// Closes the permission dialog or question that has this fingerprint, and grants nothing.
    pub fn decline(&mut self, ticket: Option<u64>, fingerprint: &str) -> Result<Event> {
        self.report(ticket, |typist| typist.decline_dialog(fingerprint))
    }

    /// Gives a person's answer to the dialog that they were shown.
    pub fn answer(&mut self, answer: &DialogAnswer) -> Result<Event> {
        self.report(None, |typist| match &answer.reply {
            DialogReply::Row(number) => {
                let dialog = typist.same_dialog(&answer.fingerprint)?;
                let rows = dialog.menu.map(|menu| menu.rows).unwrap_or_default();
                match rows.get(number.wrapping_sub(1)) {
                    Some(row) => typist.choose(&row.label, dialog.kind),
                    None => refuse(format!("the dialog has no row {number}")),
                }
            }
            DialogReply::Text(text) => {
                typist.decline_dialog(&answer.fingerprint)?;
                typist.wait(ECHO_PATIENCE, |look| look.verdict.is_free())?;
                typist.check_prompt()?;
                typist.type_and_submit(text)
            }
        })
    }

    fn same_dialog(&mut self, fingerprint: &str) -> Result<Verdict, Miss> {
        self.0.look()?;
        let verdict = self.check_pane()?;
        if verdict.state != AgentState::Blocked && verdict.menu.is_none() {
            return refuse(format!("the dialog has gone; the agent is now {verdict}"));
        }
        if verdict.fingerprint != fingerprint {
            return refuse("the dialog has changed");
        }
        Ok(verdict)
    }

    fn decline_dialog(&mut self, fingerprint: &str) -> Result<(), Miss> {
        let dialog = self.same_dialog(fingerprint)?;
        if !matches!(dialog.kind, Some(Kind::Permission | Kind::Question)) {
            return refuse("only a permission dialog or a question can be declined");
        }
        let profile = self.0.reader.profile(&dialog.agent)?;
        if profile.keys.decline.is_empty() {
            return refuse("the agent's profile has no keys.decline");
        }
        let has_closed = |look: &Look| {
            look.verdict.state != AgentState::Unknown && look.verdict.fingerprint != fingerprint
        };
        for key in &profile.keys.decline {
            self.0.pane.press(key)?;
            if self.wait(REACTION_PATIENCE, has_closed)? {
                return Ok(());
            }
        }
        fail("the dialog stayed open")
    }

    fn report(
        &mut self,
        ticket: Option<u64>,
        work: impl FnOnce(&mut Self) -> Result<(), Miss>,
    ) -> Result<Event> {
        let result = self
            .0
            .pane
            .claim_keyboard()?
            .map_err(Miss::Refused)
            .and_then(|_keyboard| work(self));
        let (outcome, reason) = match result {
            Ok(()) => (Outcome::Delivered, String::new()),
            Err(Miss::Refused(reason)) => (Outcome::Refused, reason),
            Err(Miss::Failed(reason)) => (Outcome::Failed, reason),
            Err(Miss::Broken(error)) => return Err(error),
        };
        Ok(Event::Sent {
            ticket,
            outcome,
            reason,
            screen: Some(Box::new(self.0.look()?.verdict.clone())),
        })
    }

    fn type_on(
        &mut self,
        text: &str,
        on: AgentState,
        fingerprint: &str,
        typed: bool,
    ) -> Result<(), Miss> {
        // The machine has watched this very screen stand still. Any other has to prove it.
        if self.0.look()?.verdict.fingerprint != fingerprint {
            self.0.look_for_movement()?;
        }
        let verdict = self.check_pane()?;
        if verdict.state != on {
            return refuse(format!("the agent is now {verdict}"));
        }
        if !typed {
            self.check_prompt()?;
            return self.type_and_submit(text);
        }
        let typing = &self.0.reader.profile(&verdict.agent)?.typing;
        match &verdict.input {
            Some(input) if is_echo_of(input, &paste::prepared(text, typing)) => {
                self.submit(&verdict, typing.enter_gap)
            }
            _ => refuse("the input box no longer holds the text"),
        }
    }

    /// The latest verdict, if keys would reach an agent.
    fn check_pane(&self) -> Result<Verdict, Miss> {
        let Look {
            verdict, barrier, ..
        } = &self.0.latest;
        match barrier {
            Some(reason) => refuse(*reason),
            None if verdict.state == AgentState::Exited => {
                refuse("the agent has exited, and the keys would go to a shell")
            }
            None if verdict.agent == GENERIC && !verdict.named => {
                refuse("no known agent is on the screen; --agent names one")
            }
            None => Ok(verdict.clone()),
        }
    }

    fn check_prompt(&self) -> Result<(), Miss> {
        let verdict = self.check_pane()?;
        match (verdict.state, verdict.draft) {
            (AgentState::Blocked, _) => refuse(format!("a dialog is open ({verdict})")),
            _ if !takes_text(&verdict) => {
                refuse(format!("the agent is not at its prompt ({verdict})"))
            }
            (_, Some(true)) => refuse("a draft is in the input box"),
            (_, None) => refuse("the input box may hold a draft: the pane has no colours to tell"),
            (_, Some(false)) => Ok(()),
        }
    }

    /// Whether `holds` came true in time.
    fn wait(&mut self, patience: Period, holds: impl Fn(&Look) -> bool) -> Result<bool> {
        let deadline = self.0.pane.now() + patience;
        // Counted too, in case the clock is set back.
        for _ in 0..=patience.as_millis() / GLANCE.as_millis() {
            self.0.pane.pause(GLANCE);
            if holds(self.0.look()?) {
                return Ok(true);
            }
            if self.0.pane.now() >= deadline {
                break;
            }
        }
        Ok(false)
    }

    fn type_and_submit(&mut self, text: &str) -> Result<(), Miss> {
        let before = self.0.latest.clone();
        let typing = &self.0.reader.profile(&before.verdict.agent)?.typing;
        let text = paste::prepared(text, typing);
        self.0
            .pane
            .paste(&paste::pieces(&text, typing.piece_chars))?;
        let gap = if text.starts_with('/') {
            typing.enter_gap.max(COMMAND_GAP)
        } else {
            typing.enter_gap
        };
        let is_ready =
            |look: &Look| takes_text(&look.verdict) && shows_echo(look, &before, &text, typing);
        // A long text is drawn bit by bit, so an echo counts once it stands still.
        for _ in 0..10 {
            if !self.wait(ECHO_PATIENCE, is_ready)? {
                break;
            }
            let echo = self.0.latest.verdict.clone();
            match self.submit(&echo, gap) {
                Err(Miss::Refused(_)) => {}
                done => return done,
            }
        }
        fail(
            "the text was typed, but its echo did not show at a free prompt, so Enter was not pressed",
        )
    }

    /// Presses Enter while the box still shows what it showed in `echo`. Only the Enter is ever repeated.
    fn submit(&mut self, echo: &Verdict, gap: Period) -> Result<(), Miss> {
        let is_unchanged = |look: &Look| match (&look.verdict.input, &echo.input) {
            (Some(now), Some(then)) => now.trim() == then.trim(),
            (now, _) => {
                now.is_none()
                    && echo.input.is_none()
                    && look.verdict.fingerprint == echo.fingerprint
            }
        };
        let has_left_box = |look: &Look| match look.verdict.state {
            _ if echo.is_named_generic() => !is_unchanged(look),
            AgentState::Unknown => false,
            _ => look.verdict.input.is_none(),
        };
        self.0.pane.pause(gap);
        for enters in 0..MOST_ENTERS {
            let look = self.0.look()?;
            if enters > 0 && has_left_box(look) {
                return Ok(());
            }
            if !is_unchanged(look) || !takes_text(&look.verdict) || look.barrier.is_some() {
                let reason = "the input box changed before the text was submitted";
                return if enters == 0 {
                    refuse(reason)
                } else {
                    fail(reason)
                };
            }
            self.0.pane.press("Enter")?;
            // With no box to read, a second Enter would be a blind one.
            if self.wait(REACTION_PATIENCE, has_left_box)? || echo.is_named_generic() {
                return Ok(());
            }
        }
        fail("the text is in the input box, but the agent does not take the Enter")
    }

    fn choose(&mut self, label: &str, kind: Option<Kind>) -> Result<(), Miss> {
        let mut confirmed = None;
        for _ in 0..MOST_MENU_MOVES {
            self.0.look()?;
            let verdict = self.check_pane()?;
            let Some(menu) = verdict.menu.as_ref().filter(|_| verdict.kind == kind) else {
                return refuse(format!("the dialog has gone; the agent is now {verdict}"));
            };
            let Some((wanted, selected)) = menu
                .rows
                .iter()
                .position(|row| row.label == label)
                .zip(menu.selected)
            else {
                return refuse(format!(
                    "the dialog shows no row {label:?}, or no selection"
                ));
            };
            let has_changed = |look: &Look| {
                look.verdict.state != AgentState::Unknown && look.verdict.menu != verdict.menu
            };
            if wanted != selected {
                let keys = if menu.horizontal {
                    ["Left", "Right"]
                } else {
                    ["Up", "Down"]
                };
                self.0.pane.press(keys[usize::from(wanted > selected)])?;
                if !self.wait(REACTION_PATIENCE, has_changed)? {
                    break;
                }
            } else if confirmed.replace(verdict.fingerprint.clone()).as_ref()
                != Some(&verdict.fingerprint)
            {
                // The selection is read once more, in case a key is still on its way.
                self.0.pane.pause(COMMAND_GAP);
            } else {
                self.0.pane.press("Enter")?;
                return if self.wait(REACTION_PATIENCE, has_changed)? {
                    Ok(())
                } else {
                    fail("the dialog stayed open")
                };
            }
        }
        fail("the selection does not reach the row")
    }

    fn press(&mut self, key: Key) -> Result<(), Miss> {
        let applies = |look: &Look| match key {
            Key::Dismiss => look.verdict.dismissible,
            Key::Interrupt => look.verdict.state == AgentState::Working,
        };
        if !applies(self.0.look()?) {
            return refuse(format!("the agent is now {}", self.0.latest.verdict));
        }
        let profile = self.0.reader.profile(&self.check_pane()?.agent)?;
        for name in if key == Key::Dismiss {
            &profile.keys.dismiss
        } else {
            &profile.keys.interrupt
        } {
            self.0.pane.press(name)?;
            if self.wait(COMMAND_GAP, |look| !applies(look))? {
                return Ok(());
            }
        }
        if self.wait(REACTION_PATIENCE, |look| !applies(look))? {
            Ok(())
        } else {
            fail("the agent did not react to the key")
        }
    }
}

fn takes_text(verdict: &Verdict) -> bool {
    verdict.is_at_prompt() || verdict.is_named_generic() && verdict.state == AgentState::Unknown
}

fn shows_echo(look: &Look, before: &Look, text: &str, typing: &Typing) -> bool {
    if look.verdict.is_named_generic() {
        let end: String = tail(text, 60).split_whitespace().collect();
        let whole = |look: &Look| {
            look.screen
                .rows
                .iter()
                .flat_map(|row| row.text.split_whitespace())
                .collect::<String>()
        };
        let (now, then) = (whole(look), whole(before));
        return now.matches(&end).count() > then.matches(&end).count()
            || now != then && now.ends_with(&end);
    }
    let is_folded = |input: &str| {
        typing
            .paste_marker
            .as_ref()
            .is_some_and(|marker| marker.is_match(input))
    };
    look.verdict
        .input
        .as_ref()
        .is_some_and(|input| is_echo_of(input, text) || is_folded(input))
}

#[cfg(test)]
mod tests;
