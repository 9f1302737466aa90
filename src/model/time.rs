use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

/// A moment or a duration in milliseconds. The API allows 2³¹ periods of 2³¹ s, so it is wide, and
/// it saturates at [`Time::FOREVER`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i128);

const LIMIT: i128 = 1 << 120;

impl Time {
    pub const ZERO: Self = Self(0);
    /// The smallest step: "just before" and "just after".
    pub const INSTANT: Self = Self(1);
    pub const FOREVER: Self = Self(LIMIT);

    pub const fn secs(seconds: i64) -> Self {
        Self(seconds as i128 * 1000)
    }

    pub const fn millis(millis: i64) -> Self {
        Self(millis as i128)
    }

    pub fn from_secs(seconds: f64) -> Self {
        Self::clamped((seconds * 1000.0).round() as i128)
    }

    /// Reads what people type: `12`, `1.5`, `90s`, `500ms`, `1m30s`, `1 min 30 s`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let (mut rest, mut sum) = (text.trim(), Self::ZERO);
        if !rest.ends_with(is_letter) {
            return Self::parse_one(rest);
        }
        while let Some(unit) = rest.find(is_letter) {
            let end = rest[unit..].find(|c| !is_letter(c)).map_or(rest.len(), |length| unit + length);
            sum += Self::parse_one(&rest[..end])?;
            rest = &rest[end..];
        }
        Some(sum)
    }

    /// One number, with one unit or none.
    pub fn parse_one(text: &str) -> Option<Self> {
        const UNITS: [(&str, f64); 6] =
            [("ms", 0.001), ("s", 1.0), ("min", 60.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0)];
        let text = text.trim();
        let (number, unit) =
            UNITS.iter().find_map(|&(name, unit)| Some((text.strip_suffix(name)?, unit))).unwrap_or((text, 1.0));
        let seconds = number.trim().parse::<f64>().ok()? * unit;
        (0.0..=1e12).contains(&seconds).then(|| Self::from_secs(seconds))
    }

    fn clamped(millis: i128) -> Self {
        Self(millis.clamp(-LIMIT, LIMIT))
    }

    pub fn is_forever(self) -> bool {
        self == Self::FOREVER
    }

    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    pub fn whole_secs(self) -> Self {
        self.floor_to(Self::secs(1))
    }

    pub fn floor_to(self, step: Self) -> Self {
        if self.is_forever() { self } else { Self(self.0 - self.0.rem_euclid(step.0)) }
    }

    /// How many whole `step`s fit, rounding down.
    pub fn count(self, step: Self) -> i64 {
        self.0.div_euclid(step.0).clamp(i64::MIN.into(), (i64::MAX / 2).into()) as i64
    }

    pub fn scaled(self, factor: f64) -> Self {
        if self.is_forever() { self } else { Self::clamped((self.0 as f64 * factor) as i128) }
    }

    /// The difference, or zero where it would be negative.
    pub fn beyond(self, other: Self) -> Self {
        (self - other).max(Self::ZERO)
    }

    /// As kubectl would round it: `11 min`, rather than `660 s`.
    pub fn as_age(self) -> String {
        let minute = Self::secs(60);
        let is_round = (minute * 2..Self::secs(1000)).contains(&self) && self.floor_to(minute) == self;
        if is_round { format!("{} min", self.count(minute)) } else { self.to_string() }
    }

    /// The unit that reads best at this size, and its length in seconds.
    pub(super) fn unit(self) -> (&'static str, f64) {
        match self.as_secs().abs() {
            ..1000.0 => ("s", 1.0),
            ..10_800.0 => ("min", 60.0),
            ..259_200.0 => ("h", 3600.0),
            ..63_115_200.0 => ("days", 86_400.0),
            _ => ("years", 31_557_600.0),
        }
    }
}

/// At most one decimal, and none when it would be `.0`.
pub(super) fn tenths(count: f64) -> String {
    if count.abs() >= 1e10 { format!("{:.1e}", count / 10.0) } else { format!("{}", count / 10.0 + 0.0) }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_forever() {
            return f.write_str("never");
        }
        let (name, unit) = self.unit();
        write!(f, "{} {name}", tenths((self.as_secs() / unit * 10.0).round()))
    }
}

impl Add for Time {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        if self.is_forever() || other.is_forever() { Self::FOREVER } else { Self::clamped(self.0 + other.0) }
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        if self.is_forever() { self } else { Self::clamped(self.0 - other.0) }
    }
}

impl Neg for Time {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<i64> for Time {
    type Output = Self;
    fn mul(self, times: i64) -> Self {
        Self::clamped(self.0.saturating_mul(times.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_settings_neither_overflow_nor_pass_for_never() {
        let most = i64::from(i32::MAX);
        let longest = Time::secs(most) * most * most;
        assert!(longest > Time::secs(most) * most && !longest.is_forever());
        assert!((Time::FOREVER + Time::FOREVER - longest).is_forever());
    }

    #[test]
    fn durations_are_read_with_or_without_a_unit() {
        for (text, millis) in [
            ("12", 12_000),
            (" 1.5 s", 1500),
            ("2m", 120_000),
            ("500ms", 500),
            ("1m30s", 90_000),
            ("1 min 5 s", 65_000),
        ] {
            assert_eq!(Time::parse(text), Some(Time::millis(millis)));
        }
        for text in ["", "-1", "NaN", "inf", "1e99", "soon", "1,5", "1m30", "1 5"] {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }
}
