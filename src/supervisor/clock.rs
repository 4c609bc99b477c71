//! Noticing that the machine has slept, or that its clock was set.

use std::time::{Duration, Instant};

use jiff::SignedDuration;

use crate::time::Timestamp;

const MAX_DRIFT: Duration = Duration::from_secs(5);

/// The monotonic clock stands still in sleep, and the wall clock does not.
pub struct Clocks(Timestamp, Instant);

impl Clocks {
    pub fn read() -> Self {
        Self(Timestamp::now(), Instant::now())
    }

    pub fn have_parted_since(&self, earlier: &Self) -> bool {
        let awake = SignedDuration::try_from(self.1.duration_since(earlier.1))
            .unwrap_or(SignedDuration::MAX);
        self.0
            .duration_since(earlier.0)
            .saturating_sub(awake)
            .unsigned_abs()
            > MAX_DRIFT
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Period;

    #[test]
    fn a_sleep_or_a_set_clock_counts_but_a_slow_step_does_not() {
        let start = Instant::now();
        let at = |wall, awake| {
            Clocks(
                Timestamp::UNIX_EPOCH + Period::seconds(wall),
                start + Duration::from_secs(awake),
            )
        };
        assert_eq!(
            [at(9000, 1), at(0, 1), at(700, 600)]
                .map(|clocks| clocks.have_parted_since(&at(100, 0))),
            [true, true, false]
        );
    }
}
