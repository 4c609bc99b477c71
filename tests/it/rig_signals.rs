//! Signals and wiring, with real agents.
