//! Simulated figures in words, no more exact than they are.

use crate::model::{Range, Time};
use crate::timing::service::{Band, Study};

pub fn rounded(time: Time) -> Time {
    if time < Time::secs(2) { time } else { (time + Time::millis(500)).whole_secs() }
}

pub fn times(band: Band<Time>) -> String {
    Range::new(rounded(band.min), rounded(band.max)).to_string()
}

/// To three digits: `1,970`.
pub fn requests(count: f64) -> String {
    let step = 10_f64.powf((count.max(1.0).log10().floor() - 2.0).max(0.0));
    let digits = ((count / step).round() * step).to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Requests a second.
pub fn rate(rate: f64) -> String {
    if rate < 100.0 { ((rate * 1000.0).round() / 1000.0).to_string() } else { requests(rate) }
}

pub fn between(least: impl ToString, most: impl ToString) -> String {
    let (least, most) = (least.to_string(), most.to_string());
    if least == most { least } else { format!("{least}–{most}") }
}

pub fn failed(study: &Study) -> String {
    let band = study.band(|run| run.failed);
    between(requests(band.min), requests(band.max))
}

/// The share of requests that fail at the worst moment, from the best run to the worst.
pub fn worst_share(study: &Study) -> String {
    let band = study.band(|run| run.worst_share);
    match [band.min, band.max].map(percent) {
        [least, most] if least != most && band.min >= 0.005 => format!("{}–{most}", (band.min * 100.0).round()),
        [_, most] => most,
    }
}

pub fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "under 1\u{a0}%".to_owned(),
        percent => format!("{percent}\u{a0}%"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_keep_three_digits() {
        assert_eq!(
            [0.0, 7.4, 625.2, 1974.0, 999.7, 12_345_678.0].map(super::requests),
            ["0", "7", "625", "1,970", "1,000", "12,300,000"]
        );
    }
}
