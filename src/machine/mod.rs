//! The respawn machine.
