//! Typing a prompt: paste the text, see its echo in the input box, press Enter, and see the text leave the box.

use anyhow::Result;

use super::keyboard::{
    NotSent, REACTION_TIME, check_keys_were_read, fail, reachable, refuse, wait_for,
};
use crate::detect::Typing;
use crate::machine::{is_echo_of, outline};
use crate::pane::interface::Pane;
use crate::pane::key::Keystroke;
use crate::pane::paste;
use crate::pane::pending::{KeyProgress, PendingPaste};
use crate::pane::watcher::{Look, Watcher};
use crate::text::{Fingerprint, tail};
use crate::time::Period;
use crate::verdict::{AgentState, Verdict};

pub const ECHO_TIME: Period = Period::seconds(15);
pub const MOST_ENTERS: usize = 3;
/// A list of suggestions needs this long to catch up with a `/command`.
const COMMAND_GAP: Period = Period::millis(300);
/// How often an echo may change while it is being drawn.
const MOST_REDRAWS: usize = 10;

/// Types at the prompt that the watcher's latest look shows.
pub fn type_and_submit<P: Pane>(watcher: &mut Watcher<P>, text: &str) -> Result<(), NotSent> {
    let verdict = at_prompt(&watcher.latest)?;
    let profile = watcher.reader.profile(&verdict.agent)?;
    let prepared = paste::prepared(text, &profile.typing, watcher.pane.keeps_clusters());
    if let Some(pending) = watcher.pane.pending_paste()? {
        if pending.text == Fingerprint::of(&prepared) && box_holds(&verdict, &prepared) {
            return submit_typed(watcher, text);
        }
        settle(watcher, pending)?;
    }
    check_empty_prompt(&watcher.latest)?;
    check_keys_were_read(watcher)?;
    paste_and_submit(watcher, &prepared, &profile.typing)
}

/// Presses Enter on a text that was pasted earlier.
pub fn submit_typed<P: Pane>(watcher: &mut Watcher<P>, text: &str) -> Result<(), NotSent> {
    let verdict = reachable(&watcher.latest)?;
    let profile = watcher.reader.profile(&verdict.agent)?;
    let prepared = paste::prepared(text, &profile.typing, watcher.pane.keeps_clusters());
    if !box_holds(&verdict, &prepared) {
        return refuse("the input box no longer holds the text");
    }
    watcher.pane.set_pending_paste(None)?;
    check_keys_were_read(watcher)?;
    submit(watcher, &verdict, &prepared, &profile.typing)
}

fn at_prompt(look: &Look) -> Result<Verdict, NotSent> {
    let verdict = reachable(look)?;
    if verdict.state == AgentState::Blocked {
        return refuse(format!("a dialog is open ({verdict})"));
    }
    if !takes_text(&verdict) {
        let hint = size_hint(look);
        return refuse(format!("the agent is not at its prompt ({verdict}){hint}"));
    }
    Ok(verdict)
}

fn check_empty_prompt(look: &Look) -> Result<(), NotSent> {
    match at_prompt(look)?.draft {
        Some(true) => refuse(format!("a draft is in the input box{}", size_hint(look))),
        None => refuse("the input box may hold a draft: the pane has no colours to tell"),
        Some(false) => Ok(()),
    }
}

/// Forgets an earlier paste if it can no longer arrive, and refuses while it still can.
fn settle<P: Pane>(watcher: &mut Watcher<P>, mut pending: PendingPaste) -> Result<(), NotSent> {
    let has_arrived = |look: &Look| look.verdict.draft == Some(true);
    let is_for_this_process = pending.reader.is_none() || pending.reader == watcher.key_reader();
    if is_for_this_process && !has_arrived(&watcher.latest) {
        let (progress, now) = (watcher.key_progress(), watcher.pane.now());
        pending.note(progress, now);
        watcher.pane.set_pending_paste(Some(pending.clone()))?;
        let is_awake = watcher.latest.verdict.fingerprint != pending.screen;
        match pending.lost_at(progress) {
            None => {
                return refuse(
                    "the agent has not read the text that was pasted before; it may be frozen",
                );
            }
            Some(at) if at <= now => {}
            // An agent that has drawn something else since will draw the text in a moment, if it has it.
            Some(_) if is_awake => {
                let before = watcher.latest.verdict.fingerprint.clone();
                wait_for(watcher, REACTION_TIME, has_arrived)?;
                if watcher.latest.verdict.fingerprint != before {
                    return refuse("the screen is still changing");
                }
            }
            Some(at) => {
                let left = Period::between(now, at).rounded();
                return refuse(format!(
                    "the text that was pasted before may still arrive; it counts as lost in {left}"
                ));
            }
        }
    }
    Ok(watcher.pane.set_pending_paste(None)?)
}

fn paste_and_submit<P: Pane>(
    watcher: &mut Watcher<P>,
    text: &str,
    typing: &Typing,
) -> Result<(), NotSent> {
    let before = watcher.latest.clone();
    let mut pending = PendingPaste {
        version: PendingPaste::VERSION,
        text: Fingerprint::of(text),
        screen: before.verdict.fingerprint.clone(),
        reader: watcher.key_reader(),
        read_since: None,
    };
    // This is saved first, since codeman may be killed at any point after the paste.
    watcher.pane.set_pending_paste(Some(pending.clone()))?;
    let pieces = paste::pieces(text, typing.piece_chars);
    watcher.pane.paste(&pieces)?;

    let is_ready =
        |look: &Look| takes_text(&look.verdict) && shows_echo(look, &before, text, typing);
    let mut has_shown = false;
    // A long text is drawn bit by bit, so an echo counts once it stands still.
    for _ in 0..MOST_REDRAWS {
        if !wait_for(watcher, ECHO_TIME, is_ready)? {
            break;
        }
        has_shown = true;
        watcher.pane.set_pending_paste(None)?;
        let echo = watcher.latest.verdict.clone();
        match submit(watcher, &echo, text, typing) {
            Err(NotSent::Refused(_)) => {}
            done => return done,
        }
    }
    let progress = watcher.key_progress();
    if has_shown || watcher.latest.verdict.draft == Some(true) {
        watcher.pane.set_pending_paste(None)?;
    } else {
        pending.note(progress, watcher.pane.now());
        watcher.pane.set_pending_paste(Some(pending))?;
    }
    let cause = match progress {
        KeyProgress::Unread => "; the agent has not read it, and may be frozen".into(),
        _ => size_hint(&watcher.latest),
    };
    fail(format!(
        "the text was typed, but its echo did not show at a free prompt, so Enter was not pressed{cause}"
    ))
}

/// Presses Enter while the box still shows what it showed in `echo`. Only the Enter is ever repeated.
fn submit<P: Pane>(
    watcher: &mut Watcher<P>,
    echo: &Verdict,
    text: &str,
    typing: &Typing,
) -> Result<(), NotSent> {
    let is_unchanged = |look: &Look| match (&look.verdict.input, &echo.input) {
        (Some(now), Some(then)) => now.trim() == then.trim(),
        (None, None) => look.verdict.fingerprint == echo.fingerprint,
        _ => false,
    };
    let has_left_box = |look: &Look| match look.verdict.state {
        _ if echo.is_named_generic() => !is_unchanged(look),
        AgentState::Unknown => false,
        _ => look.verdict.input.is_none(),
    };
    watcher.pane.pause(enter_gap(text, typing));
    // On a busy machine the list can still be that of the last command, and Enter would run that one.
    // A list that stays as it is belongs to this text, as when the text is another name for the command.
    if typing.completion.is_some() && offers_another_command(watcher.look()?, text, typing) {
        wait_for(watcher, ECHO_TIME, |look| {
            !offers_another_command(look, text, typing)
        })?;
    }
    for enters in 0..MOST_ENTERS {
        if enters > 0 && watcher.key_progress() == KeyProgress::Unread {
            return fail("the agent has not read the Enter; it may be frozen");
        }
        let look = watcher.look()?;
        if enters > 0 && has_left_box(look) {
            return Ok(());
        }
        // An agent may answer the first Enter by taking invisible characters out, and wait for another.
        let is_ours = is_unchanged(look) || enters > 0 && box_holds(&look.verdict, text);
        if !is_ours || !takes_text(&look.verdict) || look.barrier.is_some() {
            let reason = "the input box changed before the text was submitted";
            return if enters == 0 {
                refuse(reason)
            } else {
                fail(reason)
            };
        }
        watcher.pane.press(Keystroke::ENTER)?;
        if !typing.repeat_enter {
            // A failure would make the machine ask for another Enter, so a text that stays counts as delivered.
            wait_for(watcher, ECHO_TIME, has_left_box)?;
            return Ok(());
        }
        // An agent without a box gets one Enter only, because nothing would show that it needs another.
        if wait_for(watcher, REACTION_TIME, has_left_box)? || echo.is_named_generic() {
            return Ok(());
        }
    }
    fail("the text is in the input box, but the agent does not take the Enter")
}

fn offers_another_command(look: &Look, text: &str, typing: &Typing) -> bool {
    let (Some(command), Some(completion)) = (text.trim().strip_prefix('/'), &typing.completion)
    else {
        return false;
    };
    let screen = look.screen.text();
    let offered = completion.spans(&screen).last();
    !command.contains(char::is_whitespace)
        && offered.is_some_and(|name| !screen[name].starts_with(command))
}

fn enter_gap(text: &str, typing: &Typing) -> Period {
    if text.starts_with('/') {
        typing.enter_gap.max(COMMAND_GAP)
    } else {
        typing.enter_gap
    }
}

/// To be added to a reason.
fn size_hint(look: &Look) -> String {
    look.size_warning()
        .map_or_else(String::new, |it| format!("; {it}"))
}

fn takes_text(verdict: &Verdict) -> bool {
    verdict.is_at_prompt() || verdict.is_named_generic() && verdict.state == AgentState::Unknown
}

fn box_holds(verdict: &Verdict, text: &str) -> bool {
    let input = verdict.input.as_ref();
    input.is_some_and(|input| is_echo_of(input, text))
}

fn shows_echo(look: &Look, before: &Look, text: &str, typing: &Typing) -> bool {
    if look.verdict.is_named_generic() {
        let end = tail(text, 60);
        let reduced = if outline(end).is_empty() {
            |text: &str| text.split_whitespace().collect()
        } else {
            outline
        };
        let [end, now, then] = [end, &look.screen.text(), &before.screen.text()].map(reduced);
        return now.matches(&end).count() > then.matches(&end).count()
            || now != then && now.ends_with(&end);
    }
    let marker_and_input = typing
        .paste_marker
        .as_ref()
        .zip(look.verdict.input.as_ref());
    box_holds(&look.verdict, text)
        || marker_and_input.is_some_and(|(marker, input)| marker.is_match(input))
}
