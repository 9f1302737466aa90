//! A diff: unified, with or without its headers, or in the normal format.

use super::{Block, Line, Side};
use crate::input::elsewhere::is_word_diff;
use crate::input::line::evener;
use crate::model::ProbeKind;

/// The lines of context that `diff -u` shows unless the file ends first.
const CONTEXT: usize = 3;

fn marked(line: Line<'_>, mark: &str) -> bool {
    line.indent == 0 && line.text.starts_with(mark)
}

fn is_added(line: Line<'_>) -> bool {
    marked(line, "+") && !line.text[1..].starts_with(|c: char| c.is_ascii_digit())
}

/// Dashes in the margin of lines that are otherwise all indented, and that start no container.
fn has_only_deletions(lines: &[Line<'_>]) -> bool {
    let mut in_margin = lines.iter().filter(|line| line.indent == 0 && line.is_content());
    let is_deletion = |line: &Line<'_>| {
        (line.text.starts_with("-  ")
            && !matches!(line.inside_item().key(), Some("name" | "image" | "args" | "command" | "env")))
            || line.after(1).key().is_some_and(|key| key.ends_with("Probe") && !line.is_item())
    };
    lines.first().is_some_and(|first| first.indent > 0)
        && in_margin.clone().next().is_some()
        && in_margin.all(|line| line.text.starts_with('-') && is_deletion(line))
}

/// Whether the file goes on below this hunk. `diff` shows as much context below as above, if there is any.
fn is_cut_below(range: &str, body: &[Line<'_>], starts_file: bool) -> bool {
    let body = &body[..body.iter().rposition(|line| !line.is_blank()).map_or(0, |at| at + 1)];
    let is_context = |line: &&Line<'_>| !marked(**line, "+") && !marked(**line, "-");
    let (above, below) = (body.iter().take_while(is_context).count(), body.iter().rev().take_while(is_context).count());
    let declared =
        range.split(['+', '@']).filter_map(|part| part.trim().split_once(',')?.1.parse::<usize>().ok()).next_back();
    let is_short = declared.is_some_and(|count| body.iter().filter(|&&line| !marked(line, "-")).count() + 1 < count);
    below >= CONTEXT || (!starts_file && (is_short || below >= above))
}

pub fn split<'a>(lines: &[Line<'a>], side: Side) -> Option<Vec<Block<'a>>> {
    if !lines.iter().any(|&line| marked(line, "@@ ") || is_added(line)) && !has_only_deletions(lines)
        || is_word_diff(lines)
    {
        return None;
    }
    let is_header = |at: usize| match lines[at] {
        line if marked(line, "--- ") => lines.get(at + 1).is_some_and(|&next| marked(next, "+++ ")),
        line if is_elision(line) => true,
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
        let starts_file = range.is_none_or(|range| range.contains("+1,") || range.contains("+1 "));
        let is_elided = |at: Option<usize>| at.and_then(|at| lines.get(at)).is_some_and(|&line| is_elision(line));
        let own = one_side(body, side);
        let mut indents = own.iter().filter(|line| line.is_content()).map(|line| line.indent);
        let starts_inside = indents.next().is_some_and(|first| indents.any(|later| later < first));
        Block {
            lines: under_heading(range, own),
            is_excerpt: range.is_none() && !headers.is_empty(),
            cut_above: !starts_file || starts_inside || is_elided(header),
            cut_below: range.is_some_and(|range| is_cut_below(range, body, starts_file)) || is_elided(Some(end)),
            ..Block::default()
        }
    };
    Some(starts.zip(ends).map(hunk).collect())
}

/// `helm diff` parts its hunks so.
fn is_elision(line: Line<'_>) -> bool {
    line.indent == 0 && line.text == "..."
}

/// git names the last unindented line above a hunk. In chart values that can be the probe in which it begins.
fn under_heading<'a>(range: Option<&'a str>, mut lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
    const UNSEEN_FIELDS: &str = "\u{2047}: \u{2047}";
    let heading =
        range.and_then(|range| range.rsplit_once("@@ ")).map(|(_, heading)| Line { indent: 1, text: heading });
    let is_probe = heading.is_some_and(|heading| heading.text.strip_suffix(':').and_then(ProbeKind::of_key).is_some());
    let own = lines.iter().filter(|line| line.is_content()).map(|line| line.indent).take_while(|&indent| indent > 1);
    if let Some(indent) = own.min().filter(|&indent| is_probe && indent <= 3) {
        let deeper = lines.iter().take_while(|line| !line.is_content() || line.indent > indent).count();
        lines.splice(..deeper, heading.into_iter().chain([Line { indent, text: UNSEEN_FIELDS }]));
    }
    lines
}

/// What plain `diff` and `argocd app diff` print: `26c26`, then the old lines after `<` and the new after `>`.
pub fn split_normal<'a>(lines: &[Line<'a>], side: Side) -> Option<Vec<Block<'a>>> {
    let is_range = |range: &str| range.split(',').all(|number| number.parse::<u32>().is_ok());
    let is_header = |line: &Line<'_>| {
        line.text.split_once(['a', 'c', 'd']).is_some_and(|(old, new)| is_range(old) && is_range(new))
    };
    lines.windows(2).find(|pair| (marked(pair[1], "<") || marked(pair[1], ">")) && is_header(&pair[0]))?;
    let kept = if side == Side::New { ">" } else { "<" };
    let hunk = |body: &[Line<'a>]| {
        let lines = body.iter().filter(|&&line| marked(line, kept)).map(|line| line.after(1)).collect();
        Block { cut_above: true, cut_below: true, ..Block::excerpt(lines) }
    };
    Some(lines.split(is_header).map(hunk).collect())
}

fn one_side<'a>(body: &[Line<'a>], side: Side) -> Vec<Line<'a>> {
    let (kept, dropped) = if side == Side::New { ("+", "-") } else { ("-", "+") };
    // A hand-made diff may lack the column that a real one has before each unchanged line.
    let lacks_column = body.iter().any(|&line| line.opens_manifest() && !marked(line, "-"));
    let marked =
        |line: Line<'_>, mark| marked(line, mark) && !(lacks_column && line.is_item() && line.after(1).indent == 1);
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
