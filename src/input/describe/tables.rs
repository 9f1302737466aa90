//! Rows of `kubectl get pods`, `get nodes` and `get events`, and of describe's events. They are read
//! by their words, since pastes lose headers and columns.

use crate::input::paste::{Line, Text};
use crate::input::sightings::{Seen, Sighting};
use crate::model::{Event, Listed, Node, Taint, Time};

/// `45s`, `3m21s`, `2d4h`.
fn age(word: &str) -> Option<Time> {
    let part = |part: &str| match part.strip_suffix('y') {
        Some(years) => Some(Time::parse_one(years)? * 31_536_000),
        None => Time::parse_one(part).filter(|_| part.ends_with(|c: char| c.is_ascii_alphabetic())),
    };
    let mut parts = word.trim_matches(['(', ')']).split_inclusive(|c: char| c.is_ascii_alphabetic());
    parts
        .try_fold(Time::ZERO, |sum, each| Some(sum + part(each)?))
        .filter(|_| word.contains(|c: char| c.is_ascii_digit()))
}

pub fn is_header(line: Line<'_>) -> bool {
    let mut words = line.text.split_whitespace();
    match words.next() {
        Some("NAME" | "NAMESPACE" | "LAST") => words.any(|word| matches!(word, "STATUS" | "REASON")),
        Some("Type" | "FirstSeen") => line.text.contains("Reason") && line.text.ends_with("Message"),
        _ => false,
    }
}

pub fn is_row(line: Line<'_>) -> bool {
    let source = Text { file: 0, text: line.text };
    line.key().is_none() && line.is_content() && (pod_sighting(source, line).is_some() || node(source, line).is_some())
}

pub fn pod_sighting(source: Text<'_>, line: Line<'_>) -> Option<Sighting> {
    let words: Vec<_> = line.text.split_whitespace().take(16).collect();
    event(source, line, &words).or_else(|| listed_pod(source, line, &words))
}

fn event(source: Text<'_>, line: Line<'_>, words: &[&str]) -> Option<Sighting> {
    let at = words.iter().take(9).position(|word| matches!(*word, "Normal" | "Warning"))?;
    let reason = words.get(at + 1).filter(|reason| reason.starts_with(char::is_uppercase))?;
    let is_age = |word: &&str| age(word).is_some() || matches!(*word, "<unknown>" | "<invalid>");
    // `describe` has the age after the reason; `get events` has it first, and then the object.
    let ages = if at == 0 { &words[2..] } else { &words[..at] };
    let age_at = ages.iter().take(if at == 0 { 1 } else { 2 }).position(is_age)?;
    let repeats = ages.get(age_at + 1).and_then(|word| word.strip_prefix("(x")?.parse().ok());
    let mut first_of_message = if at == 0 { 3 + if repeats.is_some() { 3 } else { 0 } } else { at + 2 };
    let object = words.get(first_of_message).filter(|_| at > 0).and_then(|word| word.split_once('/'));
    if object.is_some()
        || (at == 0
            && words.get(first_of_message).is_some_and(|from| from.starts_with(|c: char| c.is_ascii_lowercase())))
    {
        first_of_message += 1 + usize::from(words[first_of_message].ends_with(','));
    }
    let message = words
        .get(first_of_message)
        .and_then(|word| Text { text: line.text, ..source }.offset(word))
        .map_or("", |at| &line.text[at..]);
    let message = if at > 0 { without_wide_columns(message) } else { message };
    // Old releases have the object in the NAME and KIND columns, as `web-1.15a3b2c1d4e5f607  Pod`.
    let old_object = || {
        words[..at].windows(2).find_map(|pair| {
            Some((pair[1], pair[0].rsplit_once('.')?.0)).filter(|(kind, _)| kind.starts_with(char::is_uppercase))
        })
    };
    let object = object.or_else(old_object);
    let old_count = words.get(2).filter(|_| at > 3).and_then(|count| count.parse().ok());
    let event = Event {
        is_warning: words[at] == "Warning",
        reason: (*reason).to_owned(),
        message: message.to_owned(),
        count: repeats.or(old_count).unwrap_or(1),
        age: age(ages[age_at + usize::from(old_count.is_some() && age_at + 1 < ages.len())]),
        span: source.span(line.text),
    };
    let is_of_pod = object.is_none_or(|(kind, _)| kind.eq_ignore_ascii_case("pod"));
    let seen = if is_of_pod { Seen::Event(event) } else { Seen::Other };
    Some(Sighting {
        name: object.map(|(_, name)| name.to_owned()),
        namespace: (age_at == 1).then(|| words[0].to_owned()),
        seen,
    })
}

/// `get events -o wide` follows the message with FIRST SEEN, COUNT and NAME.
fn without_wide_columns(message: &str) -> &str {
    let mut columns = message.rsplit("  ").map(str::trim).filter(|column| !column.is_empty());
    match (columns.next(), columns.next(), columns.next()) {
        (Some(_), Some(count), Some(first_seen)) if count.parse::<u32>().is_ok() && age(first_seen).is_some() => {
            Text { file: 0, text: message }.offset(first_seen).map_or(message, |at| message[..at].trim_end())
        }
        _ => message,
    }
}

fn listed_pod(source: Text<'_>, line: Line<'_>, words: &[&str]) -> Option<Sighting> {
    let ready = |word: &str| {
        word.split_once('/').and_then(|(ready, all)| Some(ready.parse::<u32>().ok()? == all.parse::<u32>().ok()?))
    };
    let at = (1..=2).find(|&at| words.get(at).is_some_and(|word| ready(word).is_some()))?;
    let &[status, restarts, ref rest @ ..] = &words[at + 1..] else { return None };
    let listed = Listed {
        status: status.starts_with(char::is_uppercase).then(|| status.to_owned())?,
        is_ready: ready(words[at])?,
        restarts: restarts.parse::<u32>().ok()?.into(),
        age: rest.iter().filter(|word| !word.starts_with('(')).find_map(|word| age(word)),
        span: source.span(line.text),
    };
    Some(Sighting {
        name: Some(words[at - 1].trim_start_matches("pod/").to_owned()),
        namespace: (at == 2).then(|| words[0].to_owned()),
        seen: Seen::Row(listed),
    })
}

pub fn node(source: Text<'_>, line: Line<'_>) -> Option<Node> {
    let words: Vec<_> = line.text.split_whitespace().collect();
    let &[name, status, _, _, version, ref rest @ ..] = &words[..] else { return None };
    let state = status
        .split(',')
        .next()
        .filter(|state| matches!(*state, "Ready" | "NotReady" | "Unknown") && version.starts_with("v1."))?;
    let labels = rest.last().filter(|labels| labels.contains('=')).map(|labels| super::pairs(labels.split(',')));
    let not_ready =
        Taint { key: "node.kubernetes.io/not-ready".to_owned(), effect: "NoSchedule".to_owned(), ..Taint::default() };
    let taints = (state != "Ready").then(|| vec![not_ready]);
    Some(Node {
        name: name.to_owned(),
        labels,
        taints,
        is_cordoned: status.contains("SchedulingDisabled"),
        span: source.span(name),
        ..Node::default()
    })
}
