//! What the machine would do, on a virtual clock: for a recording, for a journal, and for a dry run.

mod journal;
mod moment;
mod recording;
mod rehearsal;

pub use journal::replay_journal;
pub use moment::Moment;
pub use recording::replay_recording;
pub use rehearsal::Rehearsal;
