//! Text that was pasted and has not shown in the input box yet.
//!
//! An agent that is frozen shows an empty box while the text waits in its terminal. A second paste would double the
//! text as soon as the agent wakes, so none is allowed until the first has shown or is known to be lost.

use serde::{Deserialize, Serialize};

use crate::time::{Period, Timestamp};

/// How long an agent that has read a text may take to draw it.
const DRAWING_TIME: Period = Period::seconds(30);
/// Where nothing can be known, as over ssh. A connection that has stalled for this long has been given up.
const LONGEST_STALL: Period = Period::minutes(30);

/// How far the keys that were sent have got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyProgress {
    /// They wait in the terminal, or the program is suspended.
    Unread,
    /// The agent itself has read them.
    Read,
    /// They have gone on to somewhere that cannot be seen from here.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingPaste {
    pub version: u32,
    /// The fingerprint of the text.
    pub text: String,
    /// The fingerprint of the screen before the paste.
    pub screen: String,
    /// The pid and the start of the process that was to read it.
    pub reader: Option<(u32, u64)>,
    /// Since when no key has been seen waiting in the terminal.
    pub read_since: Option<Timestamp>,
}

impl PendingPaste {
    pub const VERSION: u32 = 1;

    pub fn note(&mut self, progress: KeyProgress, now: Timestamp) {
        self.read_since = match progress {
            KeyProgress::Unread => None,
            // The minimum is for a clock that was set back.
            _ => Some(self.read_since.map_or(now, |since| since.min(now))),
        };
    }

    /// When the text counts as lost if the box is still empty. `None` while the agent has not read it.
    pub fn lost_at(&self, progress: KeyProgress) -> Option<Timestamp> {
        let patience = match progress {
            KeyProgress::Unread => return None,
            KeyProgress::Read => DRAWING_TIME,
            KeyProgress::Unknown => LONGEST_STALL,
        };
        Some(self.read_since? + patience)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_paste_is_lost_only_after_it_has_stayed_read() {
        let version_1 = r#"{"version":1,"text":"aa","screen":"bb","reader":[40,777],"read_since":"1970-01-01T00:00:00Z"}"#;
        let mut paste: PendingPaste = serde_json::from_str(version_1).unwrap();
        let at = |seconds| Timestamp::default() + Period::seconds(seconds);
        paste.note(KeyProgress::Read, at(10));
        assert_eq!(paste.lost_at(KeyProgress::Read), Some(at(30)));
        paste.note(KeyProgress::Unread, at(20));
        assert_eq!(paste.lost_at(KeyProgress::Unread), None);
        paste.note(KeyProgress::Read, at(100));
        assert_eq!(paste.lost_at(KeyProgress::Read), Some(at(130)));
    }
}
