//! Detached runs and the live view.
