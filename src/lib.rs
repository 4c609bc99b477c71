//! Reads a terminal coding agent's screen and keeps it working through the night.
//!
//! The stable interface is the `codeman` command line and its JSON. The library exports only its entry point.

mod cli;
mod os;
mod pane;
mod report;
mod store;
mod supervisor;

// Pure from here on: no clock, files, environment or printing.
mod agent;
mod detect;
mod format;
mod machine;
mod policy;
mod session;
mod settings;
mod status;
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
