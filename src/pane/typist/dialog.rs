//! Choosing a row in a dialog, or closing it.

use super::keyboard::{
    KEY_GAP, NotSent, REACTION_TIME, check_keys_were_read, fail, press_series, reachable, refuse,
    wait_for,
};
use crate::pane::answer::{can_be_declined, row_labels, shows_dialog};
use crate::pane::interface::Pane;
use crate::pane::key::Keystroke;
use crate::pane::watcher::{Look, Watcher};
use crate::verdict::{AgentState, Kind, Verdict};

const MOST_MOVES: usize = 30;

/// Chooses the row with this label in a dialog of this kind.
pub fn choose_label<P: Pane>(
    watcher: &mut Watcher<P>,
    label: &str,
    kind: Option<Kind>,
) -> Result<(), NotSent> {
    check_keys_were_read(watcher)?;
    choose(watcher, |verdict| {
        if verdict.kind != kind {
            return refuse(format!("the dialog has gone; the agent is now {verdict}"));
        }
        match row_labels(verdict).iter().position(|it| *it == label) {
            Some(row) => Ok(row),
            None => refuse(format!("the dialog shows no row {label:?}")),
        }
    })
}

/// Leaves the mode that asks before each edit, if the footer shows it. The key is never repeated: from any other mode
/// it could lead to one that runs commands, and in a dialog it is an answer.
pub fn accept_edits<P: Pane>(watcher: &mut Watcher<P>) -> Result<(), NotSent> {
    let profile = watcher.reader.profile(&watcher.latest.verdict.agent)?;
    let needs_key = |look: &Look| {
        look.shows_manual_mode
            && look.barrier.is_none()
            && matches!(look.verdict.state, AgentState::Working | AgentState::Idle)
    };
    let keys = &profile.keys.accept_edits;
    if keys.is_empty() {
        return Ok(());
    }
    if !needs_key(&watcher.latest) {
        wait_for(watcher, REACTION_TIME, |look| {
            needs_key(look) || look.verdict.state == AgentState::Blocked
        })?;
    }
    if needs_key(&watcher.latest) && watcher.pane.has_unread_keys() != Some(true) {
        press_series(watcher, "accept_edits", keys, needs_key)?;
    }
    Ok(())
}

/// Chooses a row, counted from 1, in the dialog that has this fingerprint.
pub fn choose_number<P: Pane>(
    watcher: &mut Watcher<P>,
    fingerprint: &str,
    number: usize,
) -> Result<(), NotSent> {
    let dialog = open_dialog(watcher, fingerprint)?;
    if !(1..=row_labels(&dialog).len()).contains(&number) {
        return refuse(format!("the dialog has no row {number}"));
    }
    choose(watcher, |verdict| {
        if !is_same_dialog(verdict, &dialog) {
            return refuse("the dialog changed before the row was reached");
        }
        Ok(number - 1)
    })
}

/// Closes the permission dialog or question that has this fingerprint, and grants nothing.
pub fn decline<P: Pane>(watcher: &mut Watcher<P>, fingerprint: &str) -> Result<(), NotSent> {
    let dialog = open_dialog(watcher, fingerprint)?;
    if !can_be_declined(&dialog) {
        return refuse("only a permission dialog or a question can be declined");
    }
    let profile = watcher.reader.profile(&dialog.agent)?;
    press_series(watcher, "decline", &profile.keys.decline, |look| {
        is_same_dialog(&look.verdict, &dialog)
    })?;
    await_closing(watcher, &dialog)
}

fn open_dialog<P: Pane>(watcher: &mut Watcher<P>, fingerprint: &str) -> Result<Verdict, NotSent> {
    check_keys_were_read(watcher)?;
    let verdict = reachable(watcher.look()?)?;
    if !shows_dialog(&verdict) {
        return refuse(format!("the dialog has gone; the agent is now {verdict}"));
    }
    if verdict.fingerprint != fingerprint {
        return refuse("the dialog has changed");
    }
    Ok(verdict)
}

/// Moves the selection by arrow keys and presses Enter. Before each key, `row_in` finds the row anew, or refuses.
fn choose<P: Pane>(
    watcher: &mut Watcher<P>,
    row_in: impl Fn(&Verdict) -> Result<usize, NotSent>,
) -> Result<(), NotSent> {
    let mut seen_on_row = None;
    for _ in 0..MOST_MOVES {
        let verdict = reachable(watcher.look()?)?;
        let wanted = row_in(&verdict)?;
        let selection = verdict.menu.as_ref().and_then(|menu| menu.selected);
        let Some((menu, selected)) = verdict.menu.as_ref().zip(selection) else {
            return refuse("the dialog shows no selection");
        };
        if wanted != selected {
            watcher
                .pane
                .press(match (menu.horizontal, wanted > selected) {
                    (true, true) => Keystroke::RIGHT,
                    (true, false) => Keystroke::LEFT,
                    (false, true) => Keystroke::DOWN,
                    (false, false) => Keystroke::UP,
                })?;
            let has_moved = |look: &Look| {
                look.verdict.state != AgentState::Unknown && look.verdict.menu != verdict.menu
            };
            if !wait_for(watcher, REACTION_TIME, has_moved)? {
                break;
            }
        } else if seen_on_row.as_ref() == Some(&verdict.fingerprint) {
            watcher.pane.press(Keystroke::ENTER)?;
            return await_closing(watcher, &verdict);
        } else {
            // The selection is read once more, in case a key is still on its way.
            seen_on_row = Some(verdict.fingerprint);
            watcher.pane.pause(KEY_GAP);
        }
    }
    fail("the selection does not reach the row")
}

fn await_closing<P: Pane>(watcher: &mut Watcher<P>, dialog: &Verdict) -> Result<(), NotSent> {
    // An unknown screen may be the same dialog, half drawn.
    let has_closed = |look: &Look| {
        look.verdict.state != AgentState::Unknown && !is_same_dialog(&look.verdict, dialog)
    };
    if has_closed(&watcher.latest) || wait_for(watcher, REACTION_TIME, has_closed)? {
        Ok(())
    } else {
        fail("the dialog stayed open")
    }
}

/// Unlike a fingerprint, this does not depend on which row is selected.
fn is_same_dialog(one: &Verdict, other: &Verdict) -> bool {
    (one.kind, &one.asks, row_labels(one)) == (other.kind, &other.asks, row_labels(other))
}
