//! A time limit, as a flag, a variable or a settings file gives it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Timeout(Duration);

#[derive(Debug)]
pub struct NoTimeout;

impl FromStr for Timeout {
    type Err = NoTimeout;

    fn from_str(text: &str) -> Result<Self, NoTimeout> {
        let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let duration = seconds.or_else(|| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
        duration.filter(|duration| !duration.is_zero()).map(Self).ok_or(NoTimeout)
    }
}

impl TryFrom<toml::Value> for Timeout {
    type Error = NoTimeout;

    fn try_from(value: toml::Value) -> Result<Self, NoTimeout> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Timeout> for Duration {
    fn from(timeout: Timeout) -> Self {
        timeout.0
    }
}

impl fmt::Display for NoTimeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected a time above zero: seconds, or with a unit as in 90s, 15m or 2h")
    }
}

impl std::error::Error for NoTimeout {}
