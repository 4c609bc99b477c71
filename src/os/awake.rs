//! Keeping the machine awake.
