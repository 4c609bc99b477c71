//! The command that an agent's hooks and status line call, which passes their payload to the agent's run.

use anyhow::Result;
use serde_json::Value;

use crate::agent::hook_settings;
use crate::agent::signal::Signal;
use crate::os::process::own_program;
use crate::os::run_id;
use crate::store::inbox::Message;
use crate::store::runs::RunDir;

/// Not empty for the commands that codeman starts, whose hooks are not the supervised agent's.
pub const MUTE: &str = "CODEMAN_NO_HOOKS";

/// The shell command by which a hook reaches this codeman.
pub fn own_command() -> Result<String> {
    hook_settings::hook_command(&own_program()?)
}

/// Does nothing unless the caller belongs to a live run.
pub fn forward(payload: &Value) -> Result<()> {
    let is_muted = std::env::var_os(MUTE).is_some_and(|value| !value.is_empty());
    let Some(id) = run_id::of_caller().filter(|_| !is_muted) else {
        return Ok(());
    };
    let run = RunDir::named(&id)?;
    if run.is_alive() {
        for signal in Signal::all_from_payload(payload) {
            run.inbox().post(&Message::Hook(signal))?;
        }
    }
    Ok(())
}
