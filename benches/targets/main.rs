//! Measures the built binary against its speed targets. Each is a ratio, so it means the same on any machine.
//!
//! `cargo bench` runs every row, and `cargo bench -- raw-log step` those whose names contain one of the words.
//! It exits 1 if a row misses its limit. The `screen`, `step` and `run` rows need tmux.

mod backlog;
mod large_repository;
mod live_view;
mod logs;
mod meter;
mod one_call;
mod pane;
mod recordings;
mod runs;
mod scaling;
#[path = "../../tests/it/support/mod.rs"]
#[allow(
    unused,
    clippy::unwrap_used,
    reason = "test code, of which the benchmark needs a part"
)]
mod support;
mod table;

use std::process::ExitCode;

use anyhow::Result;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments
        .split_first()
        .map(|(first, rest)| (first.as_str(), rest))
    {
        Some((meter::FLAG, rest)) => return meter::run(rest).map(|()| ExitCode::SUCCESS),
        Some((runs::PLAY, _)) => return runs::play().map(|()| ExitCode::SUCCESS),
        _ => {}
    }
    // `cargo test --all-targets` runs this too, on a build that is not worth measuring.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let mut table = table::Table::new(
        arguments
            .into_iter()
            .filter(|word| !word.starts_with('-'))
            .collect(),
    );
    for group in [
        one_call::rows,
        logs::rows,
        scaling::rows,
        backlog::rows,
        large_repository::rows,
        runs::rows,
        live_view::rows,
    ] {
        group(&mut table)?;
    }
    table.finish()
}
