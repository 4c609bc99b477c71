//! Watches a live pane and says what a run would type. It types, locks, starts and stores nothing.

use anyhow::Result;

use crate::machine::{Action, Event};
use crate::os::process::Cancel;
use crate::pane::{Pane, PersonAction, Watcher};
use crate::session::replay::Rehearsal;
use crate::supervisor::Progress;

pub fn dry_run<P: Pane>(
    mut watcher: Watcher<P>,
    mut rehearsal: Rehearsal,
    opening: Event,
    cancel: &Cancel,
    tell: &mut dyn FnMut(Progress),
) -> Result<()> {
    let mut next = Some(opening);
    while !cancel.is_cancelled() && watcher.pane.attend() != Some(PersonAction::Quit) {
        let now = watcher.pane.now();
        for moment in next
            .take()
            .into_iter()
            .flat_map(|event| rehearsal.feed(now, event))
        {
            tell(Progress::Moment(&moment));
            if moment
                .actions
                .iter()
                .any(|action| matches!(action, Action::RestartAgent { .. }))
            {
                return Ok(());
            }
        }
        if rehearsal.session.has_stopped() {
            break;
        }
        watcher.rest();
        if watcher.poll()? {
            rehearsal
                .setup
                .adopt(&*watcher.reader.profile(&watcher.latest.verdict.agent)?);
            next = Some(Event::Screen(Box::new(watcher.latest.verdict.clone())));
        } else if rehearsal
            .wake_at()
            .is_some_and(|at| at <= watcher.pane.now())
        {
            next = Some(Event::Tick {});
        }
    }
    Ok(())
}
