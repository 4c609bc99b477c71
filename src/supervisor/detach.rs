//! Detached runs.
