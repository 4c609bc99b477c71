//! An agent's signals.
