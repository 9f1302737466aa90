//! A parsed document. Offsets count bytes of its document's text.

use std::collections::HashSet;
use std::sync::Arc;

pub const MERGE_KEY: &str = "<<";

#[derive(Debug)]
pub struct Node {
    pub start: u32,
    pub end: u32,
    pub value: Value,
}

pub type Entry = (Node, Node);

#[derive(Debug)]
pub enum Value {
    /// Only a plain scalar can be a number, a boolean or null.
    Scalar {
        text: Box<str>,
        plain: bool,
    },
    List(Box<[Node]>),
    Map {
        entries: Box<[Entry]>,
        flow: bool,
    },
    Anchor(Arc<Node>),
    Alias(Arc<Node>),
}

impl Node {
    pub fn new(place: std::ops::Range<usize>, value: Value) -> Self {
        Self { start: place.start as u32, end: place.end as u32, value }
    }

    pub fn scalar(place: std::ops::Range<usize>, text: &str, plain: bool) -> Self {
        Self::new(place, Value::Scalar { text: text.into(), plain })
    }

    pub fn place(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn resolved(&self) -> &Self {
        match &self.value {
            Value::Anchor(node) | Value::Alias(node) => node,
            _ => self,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.resolved().value {
            Value::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.resolved().value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.resolved().value, Value::Map { .. })
    }

    pub fn is_list(&self) -> bool {
        matches!(self.resolved().value, Value::List(_))
    }

    /// The entries as written, merge keys and repeats included.
    pub fn own_entries(&self) -> &[Entry] {
        match &self.resolved().value {
            Value::Map { entries, .. } => entries,
            _ => &[],
        }
    }

    /// Visits entries from the one that wins to those it hides, until `visit` finds something.
    /// As in kubectl, the last key wins, and a merge also overrides the keys written above it.
    fn find_by_rank<'a, T>(&'a self, visit: &mut impl FnMut(&'a Entry) -> Option<T>) -> Option<T> {
        self.own_entries().iter().rev().find_map(|entry| match entry {
            (key, sources) if key.text() == Some(MERGE_KEY) => {
                std::iter::once(sources).chain(sources.items()).find_map(|source| source.find_by_rank(visit))
            }
            _ => visit(entry),
        })
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.find_by_rank(&mut |entry| (entry.0.text() == Some(key)).then_some(entry))
    }

    /// The entries that count, in the order of the text.
    pub fn entries(&self) -> Vec<&Entry> {
        const FEW: usize = 24;
        let (mut entries, mut seen) = (Vec::<&Entry>::new(), HashSet::new());
        self.find_by_rank(&mut |entry| {
            let key = entry.0.text();
            if !entries.iter().take(FEW).any(|other| other.0.text() == key) && (entries.len() < FEW || seen.insert(key))
            {
                entries.push(entry);
            }
            None::<()>
        });
        entries.reverse();
        entries
    }
}
