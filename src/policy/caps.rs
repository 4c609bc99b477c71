//! The caps on cycles, which every policy shares.

use crate::machine::{StopReason, Tally};
use crate::settings::Config;

/// A cap of 0 is no cap.
pub fn is_reached(count: u32, cap: u32) -> bool {
    cap > 0 && count >= cap
}

/// Why no further cycle may start.
pub fn reached_cap(config: &Config, tally: &Tally) -> Option<StopReason> {
    if is_reached(tally.cycles_completed, config.max_cycles) {
        Some(StopReason::MaxCycles)
    } else if is_reached(tally.idle_cycles, config.max_idle_cycles) {
        Some(StopReason::NoProgress)
    } else {
        None
    }
}
