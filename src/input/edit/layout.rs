//! Writes entries into a mapping as its neighbours are written: block, flow or JSON, behind
//! whatever quote marks or numbers start their lines.

use std::ops::Range;

use serde_json::Value;

use super::splice::{Outcome, Splicer};
use crate::input::document::{CUT_KEY, HOLE};
use crate::input::render;
use crate::input::tree::{self, Node};

fn is_flow(map: &Node) -> bool {
    matches!(map.resolved().value, tree::Value::Map { flow: true, .. })
}

impl Splicer<'_> {
    fn tidied(&self) -> &str {
        &self.document.tidied.text
    }

    fn step(&self) -> &'static str {
        if self.document.tidied.had_tabs { "\t" } else { "  " }
    }

    fn start(&self, offset: u32) -> usize {
        self.document.tidied.original_start(offset as usize)
    }

    /// A block string's end lies past its last line break.
    fn trimmed_end(&self, node: &Node) -> usize {
        self.tidied()[..node.end as usize].trim_end().len()
    }

    fn end(&self, node: &Node) -> usize {
        self.document.tidied.original_end(self.trimmed_end(node))
    }

    /// The end of the line on which `node` ends, a comment included.
    fn line_end(&self, node: &Node) -> usize {
        let from = self.trimmed_end(node);
        self.document
            .tidied
            .original_end(self.tidied()[from..].find('\n').map_or(self.tidied().len(), |length| from + length))
    }

    fn line_start(&self, original: usize) -> usize {
        self.text[..original].rfind(['\n', '\r']).map_or(0, |at| at + 1)
    }

    /// What stands before `key` on its tidied line, less the indentation: list dashes, or other entries.
    fn lead(&self, key: &Node) -> &str {
        self.tidied()[..key.start as usize].rsplit('\n').next().unwrap_or_default().trim_start()
    }

    /// A line break, and what it takes to get back to the column of `key`.
    fn new_line(&self, key: &Node) -> String {
        let lead = self.lead(key).len();
        let first = self.start(key.start - lead as u32);
        let margin =
            self.text[self.line_start(first)..first].trim_start_matches(['\u{feff}', '`', '~']).trim_end_matches('*');
        format!("{}{margin}{}", if self.text.contains("\r\n") { "\r\n" } else { "\n" }, " ".repeat(lead))
    }

    fn is_json(&self, map: &Node) -> bool {
        let first_key = map.own_entries().first().map(|(key, _)| key.start as usize);
        first_key.map_or(self.tidied()[..map.start as usize].trim_end().ends_with("\":"), |at| {
            self.tidied()[at..].starts_with('"')
        })
    }

    fn entry_text(&self, map: &Node, new_line: &str, key: &str, value: &Value) -> String {
        let is_json = self.is_json(map);
        if is_flow(map) {
            format!("{}: {}", render::string(key, is_json), render::flow(value, is_json))
        } else {
            render::block(key, value, self.step()).join(new_line)
        }
    }

    fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    pub(super) fn replace(&mut self, node: &Node, text: String) {
        self.splice(self.start(node.start)..self.end(node), text);
    }

    pub(super) fn replace_value(&mut self, map: &Node, index: usize, value: &Value) {
        let (key, old) = &map.own_entries()[index];
        if old.text().is_some() && old.start < old.end && !value.is_object() {
            self.replace(old, render::flow(value, self.is_json(map)));
        } else {
            self.replace_entry(map, index, key.text().unwrap_or_default(), value);
        }
    }

    pub(super) fn replace_entry(&mut self, map: &Node, index: usize, key: &str, value: &Value) {
        let (old_key, old) = &map.own_entries()[index];
        let text = self.entry_text(map, &self.new_line(old_key), key, value);
        self.splice(self.start(old_key.start)..self.end(old), text);
    }

    pub(super) fn insert(&mut self, map: &Node, key: &str, value: &Value) {
        let Some((last_key, last_value)) = map.own_entries().last() else {
            let at = self.end(map).saturating_sub(1);
            return self.splice(at..at, self.entry_text(map, "", key, value));
        };
        let written =
            map.own_entries().iter().rev().map(|(key, _)| key).find(|key| !matches!(key.text(), Some(HOLE | CUT_KEY)));
        let new_line = written.map_or_else(|| self.new_line_under_parent(last_key), |key| self.new_line(key));
        let entry = self.entry_text(map, &new_line, key, value);
        if is_flow(map) {
            let gap = if self.lead(last_key).is_empty() { &new_line } else { " " };
            self.splice(self.end(last_value)..self.end(last_value), format!(",{gap}{entry}"));
        } else {
            self.splice(self.line_end(last_value)..self.line_end(last_value), format!("{new_line}{entry}"));
        }
    }

    /// For a mapping that holds only a template's expression: one step in from the line above.
    fn new_line_under_parent(&self, hole: &Node) -> String {
        let above = self.tidied()[..hole.start as usize].trim_end();
        let line = above.rsplit('\n').next().unwrap_or_default().trim_start_matches([' ', '-']);
        let parent = Node::scalar(above.len() - line.len()..above.len(), "", true);
        self.new_line(&parent) + self.step()
    }

    pub(super) fn remove(&mut self, map: &Node, index: usize) {
        let entries = map.own_entries();
        let (key, value) = &entries[index];
        let (start, end) = (self.start(key.start), self.end(value));
        let is_root = std::ptr::eq(map, &*self.document.root);
        if entries.len() == 1 && (is_flow(map) || !is_root) {
            let whole = self.start(map.resolved().start);
            let anchor = self.tidied()[map.place()].split_whitespace().next().filter(|word| word.starts_with('&'));
            self.splice(whole..self.end(map), anchor.map_or("{}".to_owned(), |anchor| format!("{anchor} {{}}")));
        } else if is_flow(map) && index > 0 {
            self.splice(self.end(&entries[index - 1].1)..end, "");
        } else if let Some((next, _)) = entries.get(index + 1).filter(|_| is_flow(map) || !self.lead(key).is_empty()) {
            self.splice(start..self.start(next.start), "");
        } else {
            // Whole lines go, with the break before them or, at the top, the one after.
            let (from, to) = (self.line_start(start), self.line_end(value));
            // A box's border goes with its line; a closing fence stays.
            let tail = self.text[to..].split(['\r', '\n']).next().unwrap_or_default();
            let to = if tail.contains(['`', '<']) { to } else { to + tail.len() };
            let before =
                self.text[..from].strip_suffix('\n').map(|before| before.strip_suffix('\r').unwrap_or(before).len());
            let after = self.text[to..].find('\n').map_or(self.text.len(), |at| to + at + 1);
            self.splice(before.map_or(from..after, |before| before..to), "");
        }
    }

    /// Gives bare timing fields a probe's name.
    pub fn put_under(&mut self, key: &str) -> Outcome {
        let root = &*self.document.root;
        let (first, _) = root.own_entries().first().ok_or("There are no fields to name.")?;
        if is_flow(root) {
            self.splice(self.start(root.start)..self.start(root.start), format!("{key}: "));
            return Ok(());
        }
        let at = self.start(first.start);
        self.splice(at..at, format!("{key}:{}  ", self.new_line(first)));
        let mut offset = first.start as usize;
        let mut starts = Vec::new();
        for line in self.tidied()[offset..self.trimmed_end(root)].split_inclusive('\n') {
            let content = offset + line.len() - line.trim_start().len();
            starts
                .extend((offset > first.start as usize && !line.trim().is_empty()).then(|| self.start(content as u32)));
            offset += line.len();
        }
        starts.into_iter().for_each(|at| self.splice(at..at, "  "));
        Ok(())
    }
}
