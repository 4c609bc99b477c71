//! `codeman run --tasks`
