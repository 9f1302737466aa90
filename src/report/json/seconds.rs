//! Times and ranges as the report spells them.

use serde::Serialize;

use crate::model::{Range, Time};

/// `5`, not `5.0`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Seconds {
    Whole(i64),
    Fractional(f64),
}

impl Seconds {
    /// None for never.
    pub fn of(time: Time) -> Option<Self> {
        match time.as_secs() {
            _ if time.is_forever() => None,
            seconds if seconds.fract() == 0.0 && seconds < 9e15 => Some(Self::Whole(seconds as i64)),
            seconds => Some(Self::Fractional(seconds)),
        }
    }
}

#[derive(Serialize)]
pub struct Bounds {
    min: Seconds,
    max: Option<Seconds>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unknown: bool,
}

impl Bounds {
    /// None for never.
    pub fn of(range: Range) -> Option<Self> {
        Some(Self { min: Seconds::of(range.min)?, max: Seconds::of(range.max), unknown: range.unknown })
    }
}
