//! An agent as a program: how it is started and recognised, and what it says besides its screen.
//!
//! A *hook* is a command that the agent runs when something happens, with a JSON payload. A *transcript* is the file in
//! which the agent keeps a conversation. A *dialect* is one agent's format for such files. This module only turns text
//! into signals and command lines; `supervisor::witness` reads and writes the files.

pub mod arguments;
pub mod failure;
mod fields;
mod hook_payload;
pub mod hook_settings;
pub mod identity;
pub mod print_mode;
pub mod print_reply;
pub mod program;
pub mod signal;
pub mod stalls;
pub mod transcript;
pub mod turns;
pub mod user_settings;

/// The `[program]` table of a built-in profile.
#[cfg(test)]
fn built_in_program(agent: &str) -> program::Program {
    let source = match agent {
        "claude" => include_str!("programs/claude.toml"),
        "codex" => include_str!("programs/codex.toml"),
        _ => include_str!("programs/qwen.toml"),
    };
    let mut tables: toml::Table = toml::from_str(source).unwrap();
    tables.remove("program").unwrap().try_into().unwrap()
}
