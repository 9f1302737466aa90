//! kubectl's timestamps. chrono knows the calendar; its parsers, for all formats, weigh too much for the page.

use std::fmt;

use chrono::{Datelike, NaiveDate};

use super::{Range, Time};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const DAY: i64 = 86_400;
/// 1970-01-01, as chrono counts days.
const EPOCH_DAY: i64 = 719_163;

/// A moment in the time zone that the paste gave it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    /// Seconds since 1970.
    unix: i64,
    /// Seconds east of UTC.
    offset: i64,
    date: NaiveDate,
}

fn number(digits: &str, below: u32) -> Option<u32> {
    digits.parse().ok().filter(|&value| value < below && !digits.starts_with('+'))
}

/// `Z`, `+01:00` or `-0700`, in seconds.
fn offset(zone: &str) -> Option<i64> {
    if matches!(zone, "Z" | "z" | "GMT" | "UT" | "UTC") {
        return Some(0);
    }
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = Some(minutes.trim_start_matches(':')).filter(|minutes| minutes.len() == 2)?;
    let seconds = i64::from(number(hours, 24)? * 3600 + number(minutes, 60)? * 60);
    Some(if zone.starts_with('-') { -seconds } else { seconds })
}

impl Stamp {
    /// `2026-01-02T15:04:05Z`, as in YAML, or `Fri, 02 Jan 2026 15:04:05 -0700`, as `describe` prints
    /// it. A process that never ran has 1970 for its start.
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (year, month, day, time, zone) = match words[..] {
            [.., day, month, year, time, zone] => {
                (year, MONTHS.iter().position(|name| name.eq_ignore_ascii_case(month))? as u32 + 1, day, time, zone)
            }
            _ => {
                let zone = text.get(19..)?.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
                (text.get(..4)?, number(text.get(5..7)?, 13)?, text.get(8..10)?, text.get(11..19)?, zone)
            }
        };
        let (date, offset) =
            (NaiveDate::from_ymd_opt(number(year, 10_000)? as i32, month, number(day, 32)?)?, offset(zone)?);
        let clock =
            number(time.get(..2)?, 24)? * 3600 + number(time.get(3..5)?, 60)? * 60 + number(time.get(6..)?, 60)?;
        let unix = (i64::from(date.num_days_from_ce()) - EPOCH_DAY) * DAY + i64::from(clock) - offset;
        (unix > DAY).then_some(Self { unix, offset, date })
    }

    pub fn since(self, earlier: Self) -> Time {
        Time::secs(self.unix - earlier.unix)
    }

    pub fn rfc3339(self) -> String {
        let (year, month, day) = (self.date.year(), self.date.month(), self.date.day());
        format!("{year}-{month:02}-{day:02}T{}{}", self.clock(Time::ZERO), self.zone("Z"))
    }

    fn clock(self, later: Time) -> String {
        let seconds = (self.unix + self.offset + later.count(Time::secs(1)) % DAY).rem_euclid(DAY);
        format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    fn zone(self, utc: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs() / 60);
        if minutes == 0 { utc.to_owned() } else { format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60) }
    }

    /// The clock times of a range that is counted from this moment.
    pub fn plus(self, range: Range) -> String {
        match range.max < Time::secs(DAY) {
            true => format!("{}–{} {}", self.clock(range.min), self.clock(range.max), self.zone("UTC")),
            false => format!("{} {} or later", self.clock(range.min), self.zone("UTC")),
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.clock(Time::ZERO), self.zone("UTC"))
    }
}

#[cfg(test)]
mod tests {
    use chrono::{DateTime, FixedOffset, SecondsFormat};

    use super::*;

    #[test]
    fn both_forms_are_read_as_chrono_reads_them() {
        for step in 0..2000_i64 {
            let zone = FixedOffset::east_opt((step % 105 - 48) as i32 * 900).unwrap();
            let moment = DateTime::from_timestamp(1_400_000_000 + step * 987_653, 0).unwrap().with_timezone(&zone);
            let in_yaml = moment.to_rfc3339_opts(SecondsFormat::Secs, true);
            for text in [&in_yaml, &moment.to_rfc3339_opts(SecondsFormat::Micros, false), &moment.to_rfc2822()] {
                let stamp = Stamp::parse(text).unwrap();
                assert_eq!((stamp.unix, &stamp.rfc3339()), (moment.timestamp(), &in_yaml), "{text}");
            }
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
