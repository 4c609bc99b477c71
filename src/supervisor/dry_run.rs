//! Watches a live pane and says what a run would type. It types, locks and stores nothing.

use anyhow::Result;

use super::folder::Folder;
use super::printer::Printer;
use crate::machine::{Action, Event};
use crate::os::process::Cancel;
use crate::pane::{Pane, PersonAction, Watcher};
use crate::session::replay::Rehearsal;

pub fn dry_run<P: Pane>(
    mut watcher: Watcher<P>,
    mut rehearsal: Rehearsal,
    opening: Event,
    folder: &Folder,
    cancel: &Cancel,
    printer: &Printer,
) -> Result<()> {
    let mut events = vec![opening];
    while !cancel.is_cancelled() && watcher.pane.attend() != Some(PersonAction::Quit) {
        for event in events.drain(..) {
            for moment in rehearsal.feed(watcher.pane.now(), event) {
                let is_restart = |action| matches!(action, &Action::RestartAgent { .. });
                let has_exited = moment.actions.iter().any(is_restart);
                printer.moment(moment);
                if has_exited {
                    return Ok(());
                }
            }
        }
        if rehearsal.has_stopped() {
            break;
        }
        watcher.rest();
        if watcher.poll()? {
            let profile = watcher.reader.profile(&watcher.latest.verdict.agent)?;
            rehearsal.setup.adopt(&profile);
            events.push(Event::Files(
                folder.files(&rehearsal.setup.settings, Some(&profile)),
            ));
            events.push(Event::Screen(Box::new(watcher.latest.verdict.clone())));
        } else if rehearsal
            .wake_at()
            .is_some_and(|at| at <= watcher.pane.now())
        {
            events.push(Event::Tick {});
        }
    }
    Ok(())
}
