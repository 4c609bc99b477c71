//! `codeman answer`
