//! tmux, and what codeman makes of each pane that holds an agent.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::{Finding, Level, problem};
use crate::agent::turns::TurnStatus;
use crate::detect::{Profile, Profiles, Reader};
use crate::pane::{Listed, Server, TmuxPane, Watcher};
use crate::store::runs::RunDir;
use crate::supervisor::witness::Witness;
use crate::verdict::{AgentState, GENERIC, Kind};

pub fn examine(server: &Server, profiles: Profiles) -> Vec<Finding> {
    let version = match server.version() {
        Ok(version) => version,
        Err(error) => {
            return vec![
                Level::Note
                    .of("tmux", format!("{error:#}"))
                    .cured_by("install tmux 3.0 or later"),
            ];
        }
    };
    if is_too_old(&version) {
        return vec![
            Level::Problem
                .of("tmux", format!("{version} is too old"))
                .cured_by("install tmux 3.0 or later"),
        ];
    }
    let panes = match server.panes() {
        Ok(Ok(panes)) => panes,
        Ok(Err(complaint)) => {
            let none = Level::Note.of("tmux", format!("{version}; {complaint}"));
            return vec![
                none.cured_by("start the agent in tmux, or name its server with --socket"),
            ];
        }
        Err(error) => return vec![problem("tmux", &error, "restart the tmux server")],
    };
    let look = |it: &Listed| {
        pane(server, it, &profiles)
            .unwrap_or_else(|error| Some(problem("tmux", &error, "try again")))
    };
    let agents: Vec<_> = panes.iter().filter_map(look).collect();
    let summary = format!(
        "{version}; {} of {} panes hold a known agent",
        agents.len(),
        panes.len()
    );
    [Level::Ok.of("tmux", summary)]
        .into_iter()
        .chain(agents)
        .collect()
}

/// A build from source may have no number.
fn is_too_old(version: &str) -> bool {
    let major = version.trim_start_matches("tmux ").split('.').next();
    major
        .and_then(|major| major.parse::<u32>().ok())
        .is_some_and(|major| major < 3)
}

fn pane(server: &Server, listed: &Listed, profiles: &Profiles) -> Result<Option<Finding>> {
    let reader = Reader::new(profiles.clone(), None, TimeZone::system())?;
    let mut watcher = Watcher::new(TmuxPane::open(server, &listed.id)?, reader).keep_to_one_agent();
    let is_supervised = RunDir::named(&watcher.pane.run_id).is_ok_and(|run| run.is_alive());
    let (look, id) = (watcher.look_for_movement()?.clone(), &listed.id);
    let verdict = &look.verdict;
    let agent = if verdict.agent == GENERIC {
        &listed.program
    } else {
        &verdict.agent
    };
    let Some(profile) = profiles.get(agent).ok().filter(|_| agent != GENERIC) else {
        return Ok(None);
    };
    // A turn can begin or end between the two readings, so only a difference that lasts counts.
    let difference = match disagreement(&watcher, &profile) {
        Some(first) => {
            watcher.look_for_movement()?;
            disagreement(&watcher, &profile).filter(|second| *second == first)
        }
        None => None,
    };
    let mend =
        format!("if that is wrong, save it: codeman profile save NAME --tmux {id} --state STATE");
    let (level, detail, cure) = match (look.barrier, verdict.state, verdict.kind) {
        (_, AgentState::Unknown, _) => (
            Level::Problem,
            Some("no rule reads this screen"),
            Some(mend),
        ),
        (_, AgentState::Exited, _) => (Level::Note, None, Some("start the agent again".into())),
        (Some(barrier), ..) => (
            Level::Problem,
            Some(barrier),
            Some("undo that in tmux".into()),
        ),
        _ if difference.is_some() => (Level::Problem, difference, Some(mend)),
        (_, _, Some(Kind::Auth)) => (Level::Problem, None, Some("log in, in the agent".into())),
        (_, _, Some(Kind::Billing)) => (
            Level::Problem,
            None,
            Some("add credit to the agent's account".into()),
        ),
        (_, AgentState::Blocked, kind) if kind != Some(Kind::Plan) && !verdict.dismissible => (
            Level::Note,
            None,
            Some("answer the dialog: codeman will not".into()),
        ),
        _ if verdict.draft.is_none() => (
            Level::Problem,
            Some("without colours a suggestion cannot be told from a draft"),
            Some("start the agent without NO_COLOR".into()),
        ),
        _ if verdict.draft == Some(true) => (
            Level::Note,
            Some("with a draft"),
            Some("send or delete the text".into()),
        ),
        _ => (Level::Ok, None, None),
    };
    let parts = [
        Some(&*format!("{agent} is {verdict}")),
        detail,
        is_supervised.then_some("supervised"),
    ];
    let message = parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
    Ok(Some(Finding {
        cure,
        ..level.of(&format!("pane {}", listed.target), message)
    }))
}

/// What the agent's own files say, if that is not what the last look at its screen showed.
fn disagreement(watcher: &Watcher<TmuxPane>, profile: &Profile) -> Option<&'static str> {
    let mut witness = Witness::new();
    witness.poll(profile, watcher.agent_pid(), &watcher.pane.dir);
    let verdict = &watcher.latest.verdict;
    match witness.status()? {
        TurnStatus::Working if verdict.is_at_prompt() && verdict.background == 0 => {
            Some("but its own files say that it is working")
        }
        TurnStatus::Asking if verdict.state != AgentState::Blocked => {
            Some("but its own files say that a dialog is open")
        }
        TurnStatus::Idle if verdict.state == AgentState::Working => {
            Some("but its own files say that its turn is over")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_below_3_is_too_old() {
        let versions = [
            "tmux 2.9a",
            "tmux 3.0",
            "tmux 10.1",
            "tmux next-3.6",
            "tmux master",
        ];
        assert_eq!(versions.map(is_too_old), [true, false, false, false, false]);
    }
}
