//! Reads a terminal coding agent's screen and keeps it working through the night.
//!
//! The stable interface is the `codeman` command line and its JSON. The library exports only its entry point.

mod cli;
mod run;

// Pure from here on: no clock, files, environment or printing.
mod allowlist;
mod detect;
mod goal;
mod history;
mod journal;
mod machine;
mod opinion;
mod replay;
mod session;
mod settings;
mod terminal;
mod text;
mod time;
mod typed_toml;
mod verdict;

#[cfg(test)]
mod scenarios;

pub use cli::main;

/// Every property test draws the same cases each time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
