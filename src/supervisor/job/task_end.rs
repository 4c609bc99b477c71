//! What must be settled with the agent before a task's chore may begin: that it works in the job's folder, and that
//! the task's background shells have ended.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::JobLoop;
use crate::machine::{Action, Step};
use crate::os::git::Git;
use crate::pane::Pane;
use crate::policy::goal::Round;
use crate::policy::work::{Chore, ChoreOrder, ChoreResult};
use crate::session::Input;
use crate::supervisor::shells::TaskShells;
use crate::supervisor::witness::working_folder;
use crate::time::{Period, Timestamp};

/// Claude Code takes a turn when a shell that it lists has ended. After this long at its prompt, none is coming.
const QUIET: Period = Period::seconds(4);
/// The longest that a chore waits for such turns.
const MAX_HOLD: Period = Period::minutes(2);

#[derive(Default)]
pub(super) struct TaskEnd {
    shells: Option<TaskShells>,
    /// An agent that starts its shell again each time would otherwise keep the verifier from ever running.
    has_reached_verifier: bool,
    held: Option<HeldOrder>,
}

/// It waits until the agent has answered the end of its shells, so that the answer writes into no later task.
struct HeldOrder {
    order: ChoreOrder,
    since: Timestamp,
    quiet_since: Timestamp,
}

impl<P: Pane> JobLoop<'_, P> {
    /// To be called before any keys are sent. What runs before a task's first prompt is not the task's.
    pub(super) fn note_prompt(&mut self, action: &Action) {
        let (Action::Type { step, .. }, Some(agent)) = (action, &self.agent) else {
            return;
        };
        let (Some((pid, _)), Some(profile)) = (agent.watcher.key_reader(), agent.profile()) else {
            return;
        };
        let shells = self.task_end.shells.as_ref();
        let is_known = shells.is_some_and(|shells| shells.are_of(pid));
        if self.job().has_tasks() && *step != Step::Clear && !is_known {
            let is_own = self.command().is_some();
            self.task_end.shells = TaskShells::from_now(pid, &profile.program, is_own);
        }
    }

    pub(super) fn take_order(&mut self, order: ChoreOrder) -> Result<()> {
        let ends_shells = match &order.chore {
            Chore::Prepare { .. } => {
                self.task_end = TaskEnd::default();
                false
            }
            Chore::Capture { .. } => match self.call_agent_back(order.ticket) {
                Some(answer) => return self.feed(answer),
                None => false,
            },
            // A shell that writes while the verifier runs would void its verdict.
            Chore::Judge {
                round: Round::Verifier,
                ..
            } => {
                self.is_wanted(&order)
                    && !std::mem::replace(&mut self.task_end.has_reached_verifier, true)
            }
            Chore::Rebase { .. } | Chore::Commit { .. } | Chore::Park { .. } => true,
            _ => false,
        };
        if ends_shells {
            self.end_shells_before(order, Timestamp::now());
        } else {
            self.start_chore(order);
        }
        Ok(())
    }

    /// To be called at each poll.
    pub(super) fn attend_to_held_order(&mut self) {
        let Some(mut held) = self.task_end.held.take() else {
            return;
        };
        if !self.is_wanted(&held.order) {
            return;
        }
        let (agent, now) = (self.agent.as_ref(), Timestamp::now());
        if agent.is_some_and(|agent| !agent.watcher.latest.verdict.is_at_prompt()) {
            held.quiet_since = now;
        }
        if agent.is_some() && now < (held.quiet_since + QUIET).min(held.since + MAX_HOLD) {
            self.task_end.held = Some(held);
        } else {
            self.end_shells_before(held.order, held.since);
        }
    }

    pub(super) fn is_wanted(&self, order: &ChoreOrder) -> bool {
        self.job().work.as_ref().and_then(|work| work.ticket) == Some(order.ticket)
    }

    fn end_shells_before(&mut self, order: ChoreOrder, since: Timestamp) {
        let agent = self.agent.as_ref();
        let lists_shells = agent.is_some_and(|agent| agent.watcher.latest.verdict.background > 0);
        let were_any = self.task_end.shells.as_ref().is_some_and(TaskShells::end);
        let now = Timestamp::now();
        if were_any && lists_shells && now < since + MAX_HOLD {
            self.task_end.held = Some(HeldOrder {
                order,
                since,
                quiet_since: now,
            });
        } else {
            self.start_chore(order);
        }
    }

    /// The answer to a capture if the agent has moved to another worktree. Only the agent itself can leave that.
    fn call_agent_back(&self, ticket: u64) -> Option<Input> {
        let agent = self.agent.as_ref()?;
        let (folder, top) = (&agent.folder.path, &agent.folder.work_tree.root);
        let now_in = working_folder(agent.watcher.agent_pid()?, folder)?;
        if now_in == *folder {
            return None;
        }
        let other = other_worktree(top, &now_in)?;
        let (other, folder) = (other.display(), folder.display());
        let output = format!(
            "You have moved to the worktree {other}, but only the files in {folder} are checked and committed. \
             Go back there and keep that worktree (with ExitWorktree, if you have that tool). Then make all of this \
             task's changes in {folder}, and stay there."
        );
        Some(Input::ChoreDone {
            ticket,
            result: ChoreResult::Unfit { output },
            notes: vec![format!(
                "the agent has moved to the worktree {other}; it is asked to come back, and its work there is kept"
            )],
        })
    }
}

/// The work tree of the same repository that holds `folder`, unless that is the one at `top`.
fn other_worktree(top: &Path, folder: &Path) -> Option<PathBuf> {
    let mut trees = Git::at(top).work_trees().ok()?;
    trees.retain(|tree| folder.starts_with(tree));
    trees.into_iter().max().filter(|tree| tree != top)
}
