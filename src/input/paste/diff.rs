//! A unified diff, with or without its headers.

use super::line::evener;
use super::{Block, Line};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[expect(dead_code)]
    Old,
    #[default]
    New,
}

impl Side {
    pub fn dropped(self) -> &'static str {
        match self {
            Self::Old => "the diff's new side",
            Self::New => "the diff's old side",
        }
    }
}

/// The lines of context that `diff -u` shows unless the file ends first.
const CONTEXT: usize = 3;

fn marked(line: Line<'_>, mark: &str) -> bool {
    line.indent == 0 && line.text.starts_with(mark)
}

pub fn split<'a>(lines: &[Line<'a>], side: Side) -> Option<Vec<Block<'a>>> {
    if !lines.iter().any(|&line| marked(line, "@@ ") || marked(line, "+")) {
        return None;
    }
    let is_header = |at: usize| match lines[at] {
        line if marked(line, "--- ") => lines.get(at + 1).is_some_and(|&next| marked(next, "+++ ")),
        line => ["@@", "+++ ", "diff ", "index ", "new file ", "deleted file ", "Index: ", "===="]
            .iter()
            .any(|mark| marked(line, mark)),
    };
    let headers: Vec<usize> = (0..lines.len()).filter(|&at| is_header(at)).collect();
    let ends = headers.iter().copied().chain([lines.len()]);
    let starts = std::iter::once(None).chain(headers.iter().copied().map(Some));
    let hunk = |(header, end): (Option<usize>, usize)| {
        let body = &lines[header.map_or(0, |at| at + 1)..end];
        let range = header.map(|at| lines[at].text).filter(|text| text.starts_with("@@"));
        let last_filled = body.iter().rposition(|line| !line.is_blank()).map_or(0, |at| at + 1);
        let context_below =
            body[..last_filled].iter().rev().take_while(|&&line| !marked(line, "+") && !marked(line, "-")).count();
        Block {
            lines: one_side(body, side),
            is_excerpt: range.is_none() && !headers.is_empty(),
            cut_above: range.is_some_and(|range| !range.contains("+1,") && !range.contains("+1 ")),
            cut_below: range.is_some() && context_below >= CONTEXT,
        }
    };
    Some(starts.zip(ends).map(hunk).collect())
}

fn one_side<'a>(body: &[Line<'a>], side: Side) -> Vec<Line<'a>> {
    let (kept, dropped) = if side == Side::New { ("+", "-") } else { ("-", "+") };
    // A hand-made diff may lack the column that a real one has before each unchanged line.
    let read = |mark_width: usize| {
        let lines = body.iter().filter(|&&line| !marked(line, dropped) && !marked(line, "\\ "));
        lines
            .map(|&line| {
                if marked(line, kept) {
                    Line { indent: line.after(1).indent + mark_width, ..line.after(1) }
                } else {
                    line
                }
            })
            .collect()
    };
    evener(read(1), read(0))
}
