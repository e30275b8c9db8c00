//! Telling a spent allowance from any other failure of a model's API.

use crate::session::Stop;

const LIMIT_WORDS: &[&str] = &[
    "credit balance",
    "hit your limit",
    "insufficient balance",
    "insufficient credit",
    "limit reached",
    "out of credits",
    "quota",
    "rate limit",
    "resource exhausted",
    "too many requests",
    "usage limit",
];

/// Not every client records the HTTP `status`, so the provider's `message` counts too.
pub fn api_failure(status: Option<u16>, message: String) -> Stop {
    let words = message.to_lowercase().replace(['_', '-'], " ");
    let names_limit = LIMIT_WORDS.iter().any(|phrase| words.contains(phrase)) && !words.contains("context");
    match matches!(status, Some(402 | 429)) || names_limit || words.starts_with("429 ") {
        true => Stop::UsageLimit { message },
        false => Stop::ApiError { message },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_context_is_no_usage_limit() {
        let is_limit = |status, message: &str| matches!(api_failure(status, message.into()), Stop::UsageLimit { .. });
        assert!(is_limit(Some(429), "Slow down."));
        assert!(is_limit(None, "RESOURCE_EXHAUSTED"));
        assert!(!is_limit(Some(400), "Context limit reached"));
        assert!(!is_limit(Some(529), "Overloaded"));
    }
}
