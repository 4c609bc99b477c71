//! A plain night: a cycle follows every turn, until the agent says that it is done.

use crate::machine::{self, Action, Direction, Event, Output, State, StopReason, Surroundings};
use crate::settings::Config;
use crate::time::Timestamp;
use crate::verdict::Claim;

/// Without gates, the agent's own word ends the work.
pub fn stop_for(claim: Option<Claim>, config: &Config) -> Option<StopReason> {
    match claim? {
        _ if !config.done_signal => None,
        Claim::Done => Some(StopReason::DoneSignal),
        Claim::Blocked => Some(StopReason::BlockedSignal),
    }
}

pub fn after_turn(claim: Option<Claim>, config: &Config) -> Direction {
    stop_for(claim, config).map_or(Direction::Cycle, Direction::Stop)
}

/// Steps a machine that has no session around it, as `codeman step` does, and answers it at the end of each turn.
pub fn step(state: &mut State, around: Surroundings, now: Timestamp, event: &Event) -> Output {
    let mut output = machine::step(state, around, now, event);
    let question = output
        .actions
        .pop_if(|action| matches!(action, Action::TurnEnded { .. }));
    if let Some(question) = question {
        let answer = Event::Direct {
            ticket: question.ticket(),
            direction: after_turn(state.tally().claim, around.config),
        };
        let more = machine::step(state, around, now, &answer);
        output.actions.extend(more.actions);
        output.events.extend(more.events);
        output.wake_at = more.wake_at;
    }
    output
}
