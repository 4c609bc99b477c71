//! Reading fields of the JSON that agents write, where any field may be missing or of another type.

use serde_json::Value;

/// The text under a key, or else nothing.
pub fn text_at<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

pub fn sum_of(object: &Value, keys: &[&str]) -> u64 {
    let counts = keys.iter().filter_map(|key| object[key].as_u64());
    counts.fold(0, u64::saturating_add)
}

/// The tokens in a `usage` object of Claude Code's, without those that were read from a cache.
pub fn claude_tokens(usage: &Value) -> u64 {
    let keys = [
        "input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
    ];
    sum_of(usage, &keys)
}
