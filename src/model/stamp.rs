//! kubectl's timestamps.

use std::fmt;

use chrono::{DateTime, FixedOffset, SecondsFormat, TimeDelta};

use super::{Range, Time};

const DAY: i64 = 86_400;

/// A moment in the time zone that the paste gave it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(DateTime<FixedOffset>);

impl Stamp {
    /// `2026-01-02T15:04:05Z`, as in YAML, or `Fri, 02 Jan 2026 15:04:05 -0700`, as `describe` prints
    /// it. A process that never ran has 1970 for its start.
    pub fn parse(text: &str) -> Option<Self> {
        // Whoever changes a date before sharing it seldom changes its weekday.
        let without_weekday = text.rsplit(", ").next()?;
        let moment = text.parse().or_else(|_| DateTime::parse_from_rfc2822(without_weekday)).ok()?;
        (moment.timestamp() > DAY).then_some(Self(moment))
    }

    pub fn since(self, earlier: Self) -> Time {
        Time::secs(self.0.timestamp() - earlier.0.timestamp())
    }

    pub fn rfc3339(self) -> String {
        self.0.to_rfc3339_opts(SecondsFormat::Secs, true)
    }

    fn clock(self, later: Time) -> impl fmt::Display {
        (self.0.time() + TimeDelta::seconds(later.count(Time::secs(1)) % DAY)).format("%T")
    }

    fn zone(self) -> String {
        if self.0.offset().local_minus_utc() == 0 { "UTC".to_owned() } else { self.0.offset().to_string() }
    }

    /// The clock times of a range that is counted from this moment.
    pub fn plus(self, range: Range) -> String {
        match range.max < Time::secs(DAY) {
            true => format!("{}–{} {}", self.clock(range.min), self.clock(range.max), self.zone()),
            false => format!("{} {} or later", self.clock(range.min), self.zone()),
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.clock(Time::ZERO), self.zone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_keep_their_zone() {
        for text in
            ["2026-01-02T23:59:50.25-07:00", "Fri, 02 Jan 2026 23:59:50 -0700", "Mon, 02 Jan 2026 23:59:50 -0700"]
        {
            let stamp = Stamp::parse(text).unwrap();
            assert_eq!(stamp.rfc3339(), "2026-01-02T23:59:50-07:00");
            assert_eq!(stamp.plus(Range::up_to(Time::secs(15))), "23:59:50–00:00:05 -07:00");
        }
    }

    #[test]
    fn what_is_cut_off_or_never_was_is_no_moment() {
        for text in [
            "",
            "1970-01-01T00:00:00Z",
            "Mon, 01 Jan 0001 00:00:00 +0000",
            "2026-02-30T00:00:00Z",
            "2026-01-02T15:04:05",
            "Fri, 02 Jan 2026 15:04:05 +01",
            "2026-01-02T15:04:0é",
        ] {
            assert_eq!(Stamp::parse(text), None, "{text}");
        }
    }
}
