//! The little that `serde_json` lacks for reading a recording as it is written.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// The JSON value at the start of some bytes, and its length. `None` if it is cut off.
pub fn first_value<'a, T: Deserialize<'a>>(
    bytes: &'a [u8],
) -> serde_json::Result<Option<(T, usize)>> {
    // serde_json calls a number that is cut off at its sign or point invalid, so that part is held back.
    let whole = bytes.iter().rposition(|byte| !b"+-.eE".contains(byte));
    let bytes = &bytes[..whole.map_or(0, |last| last + 1)];
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    match values.next().transpose() {
        Ok(value) => Ok(value.map(|value| (value, values.byte_offset()))),
        Err(error) if error.is_eof() => Ok(None),
        Err(error) => Err(error),
    }
}

/// A JSON string, read leniently: recorders split characters between events, and write lone surrogates.
pub struct Bytes<'a>(pub Cow<'a, [u8]>);

impl<'de> Deserialize<'de> for Bytes<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Bytes<'de>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Bytes(bytes.into()))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Bytes(bytes.to_vec().into()))
            }
        }

        deserializer.deserialize_bytes(Visitor)
    }
}
