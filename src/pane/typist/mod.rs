//! Sending keys to an agent, and checking its screen before and after each.
//!
//! Every attempt ends in an event for the machine: `delivered`, `refused` if the pane was not ready and nothing was
//! submitted, or `failed` if keys went out and the agent did not react.

mod dialog;
mod keyboard;
mod prompt;

use anyhow::Result;

use self::keyboard::{
    NotSent, REACTION_TIME, check_keys_were_read, fail, press_series, reachable, refuse, wait_for,
};
use super::answer::{DialogAnswer, DialogReply};
use super::interface::Pane;
use super::watcher::{Look, Watcher};
use crate::machine::{Action, Event, Key, SendOutcome};
use crate::verdict::AgentState;

pub struct Typist<'a, P>(pub &'a mut Watcher<P>);

impl<P: Pane> Typist<'_, P> {
    /// Types a person's or a script's text.
    pub fn send(&mut self, text: &str) -> Result<Event> {
        self.report(None, |typist| {
            let now = typist.0.pane.now();
            let verdict = &typist.0.look_for_movement()?.verdict;
            if verdict.state == AgentState::Limited && verdict.resets_at.is_some_and(|at| at > now)
            {
                return refuse("the agent is at a usage limit that has not reset");
            }
            prompt::type_and_submit(typist.0, text)
        })
    }

    /// Carries out one of the machine's actions.
    pub fn perform(&mut self, action: &Action) -> Result<Event> {
        self.report(Some(action.ticket()), |typist| match action {
            Action::Type {
                text,
                on,
                fingerprint,
                typed,
                ..
            } => typist.type_on(text, *on, fingerprint, *typed),
            Action::Choose {
                label,
                kind,
                accept_edits,
                ..
            } => {
                dialog::choose_label(typist.0, label, *kind)?;
                if *accept_edits {
                    dialog::accept_edits(typist.0)?;
                }
                Ok(())
            }
            Action::Press { key, .. } => typist.press(*key),
            Action::Decline { fingerprint, .. } => dialog::decline(typist.0, fingerprint),
            _ => refuse("this action sends no keys"),
        })
    }

    /// Gives a person's answer to the dialog that they were shown.
    pub fn answer(&mut self, answer: &DialogAnswer) -> Result<Event> {
        self.report(None, |typist| match &answer.reply {
            DialogReply::Row(row) => dialog::choose_number(typist.0, &answer.fingerprint, *row),
            DialogReply::Text(text) => typist.decline_and_say(&answer.fingerprint, text),
        })
    }

    fn report(
        &mut self,
        ticket: Option<u64>,
        work: impl FnOnce(&mut Self) -> Result<(), NotSent>,
    ) -> Result<Event> {
        let result = match self.0.pane.claim_keyboard()? {
            Ok(_held) => work(self),
            Err(reason) => refuse(reason),
        };
        let (outcome, reason) = match result {
            Ok(()) => (SendOutcome::Delivered, String::new()),
            Err(NotSent::Refused(reason)) => (SendOutcome::Refused, reason),
            Err(NotSent::Failed(reason)) => (SendOutcome::Failed, reason),
            Err(NotSent::Broken(error)) => return Err(error),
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
        is_typed: bool,
    ) -> Result<(), NotSent> {
        // The machine has seen the screen with this fingerprint stand still. Any other screen is watched first.
        if self.0.look()?.verdict.fingerprint != fingerprint {
            self.0.look_for_movement()?;
        }
        let verdict = reachable(&self.0.latest)?;
        if verdict.state != on {
            return refuse(format!("the agent is now {verdict}"));
        }
        if is_typed {
            prompt::submit_typed(self.0, text)
        } else {
            prompt::type_and_submit(self.0, text)
        }
    }

    fn decline_and_say(&mut self, fingerprint: &str, text: &str) -> Result<(), NotSent> {
        if text.trim().is_empty() {
            return refuse("the answer is empty");
        }
        dialog::decline(self.0, fingerprint)?;
        wait_for(self.0, prompt::ECHO_TIME, |look| look.verdict.is_free())?;
        match prompt::type_and_submit(self.0, text) {
            Err(NotSent::Refused(reason) | NotSent::Failed(reason)) => fail(format!(
                "the dialog was declined, but the text did not follow: {reason}"
            )),
            done => done,
        }
    }

    fn press(&mut self, key: Key) -> Result<(), NotSent> {
        let needs_key = |look: &Look| match key {
            Key::Dismiss => look.verdict.dismissible,
            Key::Interrupt => look.verdict.state == AgentState::Working,
        };
        // An interrupt is meant for an agent that hangs, so it is sent even behind unread keys.
        if key == Key::Dismiss {
            check_keys_were_read(self.0)?;
        }
        if !needs_key(self.0.look()?) {
            return refuse(format!("the agent is now {}", self.0.latest.verdict));
        }
        let profile = self.0.reader.profile(&reachable(&self.0.latest)?.agent)?;
        let (purpose, names) = match key {
            Key::Dismiss => ("dismiss", &profile.keys.dismiss),
            Key::Interrupt => ("interrupt", &profile.keys.interrupt),
        };
        press_series(self.0, purpose, names, needs_key)?;
        if !needs_key(&self.0.latest) || wait_for(self.0, REACTION_TIME, |it| !needs_key(it))? {
            Ok(())
        } else {
            fail("the agent did not react to the key")
        }
    }
}

#[cfg(test)]
mod tests;
