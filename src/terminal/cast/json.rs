//! The little that `serde_json` lacks for reading a recording as it is written.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// Follows the brackets of JSON that may be incomplete.
#[derive(Default)]
pub struct Nesting {
    pub at: usize,
    pub depth: usize,
    in_string: bool,
}

impl Nesting {
    pub fn next_bracket(&mut self, json: &[u8]) -> Option<u8> {
        loop {
            let rest = json.get(self.at..)?;
            if self.in_string {
                let Some(quote) = memchr::memchr(b'"', rest) else {
                    self.at = json.len();
                    return None;
                };
                let backslashes = json[..self.at + quote]
                    .iter()
                    .rev()
                    .take_while(|&&byte| byte == b'\\')
                    .count();
                self.in_string = backslashes % 2 == 1;
                self.at += quote + 1;
                continue;
            }
            let byte = *rest.first()?;
            self.at += 1;
            match byte {
                b'"' => self.in_string = true,
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if matches!(byte, b'[' | b'{' | b']' | b'}') {
                return Some(byte);
            }
        }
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
