//! A share of a quota, written like `20%`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share(u8);

impl Share {
    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    /// Whether no more than this share is left of a window that is `used_percent` used.
    pub fn is_reached_at(self, used_percent: f64) -> bool {
        !self.is_zero() && used_percent >= f64::from(100 - self.0)
    }
}

impl FromStr for Share {
    type Err = String;

    /// A fraction is refused, because `0.2` could mean 20% or a fifth of a percent.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().trim_end_matches('%').trim_end().parse() {
            Ok(percent @ 0..100) => Ok(Self(percent)),
            _ => Err(format!(
                "{text:?} is not a whole percentage below 100; write it like \"20%\""
            )),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", self.0)
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Share {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(de::Error::custom)
    }
}

impl schemars::JsonSchema for Share {
    fn schema_name() -> Cow<'static, str> {
        "Percentage".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "integer"], "description": "Like \"20%\", or 20."})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_a_whole_percentage() {
        for text in ["20%", "20", " 20 % "] {
            assert_eq!(text.parse(), Ok(Share(20)));
        }
        for text in ["0.2", "100%", "-5", "a fifth", ""] {
            assert!(text.parse::<Share>().is_err(), "{text}");
        }
    }
}
