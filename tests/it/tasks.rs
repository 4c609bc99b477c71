//! `codeman tasks`
