//! Panes and processes, with real agents.
