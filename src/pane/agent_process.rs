//! Finding the agent among the processes on a terminal, and noticing when it has gone.

use std::sync::Arc;

use super::interface::Presence;
use crate::agent::identity::{CommandLine, RunAs};
use crate::detect::Profile;
use crate::os::process::{ProcessInfo, foreground_group, table};
use crate::time::{Period, Timestamp};

/// How often a script is checked for having started the real agent.
const SEARCH_GAP: Period = Period::seconds(2);

#[derive(Clone, Debug)]
pub struct AgentProcess {
    pub info: ProcessInfo,
    /// The profile whose names it has.
    pub agent: String,
    run_as: RunAs,
}

#[derive(Default)]
pub struct ProcessTracker {
    pub current: Option<AgentProcess>,
    searched_at: Timestamp,
    /// The agent's process has been there while the screen showed the agent, so its absence means something.
    was_confirmed: bool,
}

impl ProcessTracker {
    /// What the processes below `root` say about the agent, or `None` if they say nothing.
    pub fn update(
        &mut self,
        root: u32,
        now: Timestamp,
        profiles: impl FnOnce() -> Vec<Arc<Profile>>,
    ) -> Option<Presence> {
        if self.is_up_to_date(now) {
            return Some(Presence::Running);
        }
        self.searched_at = now;
        let processes = in_foreground(root);
        self.current = find_agent(&processes, &profiles());
        if self.current.is_some() {
            Some(Presence::Running)
        } else if processes.iter().any(|it| it.command_line().is_relay()) {
            Some(Presence::Unsure)
        } else {
            self.was_confirmed.then_some(Presence::Gone)
        }
    }

    /// To be called while the screen shows an agent.
    pub fn confirm(&mut self) {
        self.was_confirmed |= self.current.is_some();
    }

    fn is_up_to_date(&self, now: Timestamp) -> bool {
        let Some(known) = &self.current else {
            return false;
        };
        let is_recent = (self.searched_at..self.searched_at + SEARCH_GAP).contains(&now);
        // A suspended agent may have made way for another one.
        let is_running = table::get(known.info.pid)
            .is_some_and(|it| it.is_same_as(&known.info) && !it.is_stopped);
        is_running && (known.run_as == RunAs::Executable || is_recent)
    }
}

/// Whether the keys of the terminal of `pid` go to a shell's prompt.
pub fn is_at_shell_prompt(foreground_name: &str, pid: u32) -> bool {
    if !CommandLine(&[foreground_name.to_owned()]).is_interactive_shell() {
        return false;
    }
    // A shell that runs a script or `-c` stays in the foreground, under its own name, while the agent runs.
    let arguments = foreground_group(pid).map(table::arguments);
    arguments.is_none_or(|it| it.is_empty() || CommandLine(&it).is_interactive_shell())
}

struct Candidate {
    info: ProcessInfo,
    arguments: Vec<String>,
}

impl Candidate {
    fn command_line(&self) -> CommandLine<'_> {
        CommandLine(&self.arguments)
    }
}

/// The foreground group of the terminal and all that it has started, each parent before its children.
fn in_foreground(root: u32) -> Vec<Candidate> {
    let group = foreground_group(root);
    let mut found: Vec<Candidate> = Vec::new();
    for info in table::tree(root) {
        if group.is_none_or(|group| group == info.group)
            || found.iter().any(|it| it.info.pid == info.parent)
        {
            let arguments = table::arguments(info.pid);
            found.push(Candidate { info, arguments });
        }
    }
    found
}

/// The outermost agent, since an agent can run another as a tool. A launcher gives way to what it has started.
fn find_agent(processes: &[Candidate], profiles: &[Arc<Profile>]) -> Option<AgentProcess> {
    let mut best: Option<AgentProcess> = None;
    for process in processes {
        let found = profiles.iter().find_map(|profile| {
            Some(AgentProcess {
                run_as: process.command_line().runs(&profile.program.names)?,
                agent: profile.name.clone(),
                info: process.info,
            })
        });
        let Some(found) = found else { continue };
        let is_better = best.as_ref().is_none_or(|outer| match outer.run_as {
            RunAs::Executable => false,
            RunAs::Script => found.agent == outer.agent && found.info.group == outer.info.group,
            // A shell's subshells have its command line too.
            RunAs::ShellScript => found.run_as != RunAs::ShellScript,
        });
        if is_better {
            best = Some(found);
        }
    }
    best
}
