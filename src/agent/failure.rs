//! What kind of failure an agent reports, from its own name for it, an HTTP status or its words.

use crate::verdict::Kind;

/// Whether a failure's message speaks of a used-up quota, as opposed to a rate limit that passes in a moment.
pub fn is_usage_limit(message: &str) -> bool {
    let message = message.to_lowercase();
    let has = |words: &str| message.contains(words);
    if has("not your usage limit") {
        return false;
    }
    has("usage limit")
        || has("usage_limit")
        || has("hit your") && has("limit")
        || has("limit reached") && has("reset")
        || has("quota") && (has("exhausted") || has("reset"))
}

/// `error` is the field of that name in Claude Code's hook and transcript.
pub(super) fn claude_kind(error: &str, message: &str) -> Option<Kind> {
    match error {
        "rate_limit" if is_usage_limit(message) => Some(Kind::Quota),
        "rate_limit" | "server_error" | "overloaded" => Some(Kind::Api),
        "billing_error" | "account_on_hold" => Some(Kind::Billing),
        "authentication_failed"
        | "oauth_org_not_allowed"
        | "verification_required"
        | "cloud_credential_error" => Some(Kind::Auth),
        "invalid_request" if is_too_long(message) => Some(Kind::Context),
        _ => None,
    }
}

/// For an agent that passes the server's answer on.
pub(super) fn http_kind(status: Option<u64>, message: &str) -> Option<Kind> {
    match status {
        _ if is_usage_limit(message) => Some(Kind::Quota),
        Some(400 | 413) if is_too_long(message) => Some(Kind::Context),
        Some(401) => Some(Kind::Auth),
        Some(402) => Some(Kind::Billing),
        Some(408 | 429 | 500..=599) => Some(Kind::Api),
        _ => None,
    }
}

fn is_too_long(message: &str) -> bool {
    message.to_lowercase().contains("prompt is too long")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_is_told_from_a_passing_rate_limit() {
        for (message, kind) in [
            ("You've hit your weekly limit · resets Mon 9am", Kind::Quota),
            ("5-hour limit reached ∙ resets 3pm", Kind::Quota),
            ("Claude AI usage limit reached|1798231426", Kind::Quota),
            ("API Error: Rate limit reached", Kind::Api),
            (
                "Server is temporarily limiting requests (not your usage limit)",
                Kind::Api,
            ),
        ] {
            assert_eq!(claude_kind("rate_limit", message), Some(kind), "{message}");
        }
    }

    #[test]
    fn a_reason_that_is_not_known_has_no_kind() {
        assert_eq!(claude_kind("invalid_request", "Bad image"), None);
        assert_eq!(claude_kind("new_reason", "Prompt is too long"), None);
        assert_eq!(http_kind(Some(404), "No such model"), None);
    }
}
