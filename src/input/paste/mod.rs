//! Takes off what terminals, chats and pull requests put around a manifest, and cuts it into parts.

mod diff;
mod fences;
pub mod flush;
mod gutter;
mod html;
mod hunks;
mod json_slice;
mod parts;
mod prose;
mod repair;
mod shell;
mod templates;
mod tidy;
pub mod whole;

use super::line::{self, Line, Text};
use super::tidying::{Side, Tidying};
pub use hunks::apply_hunks;
pub use parts::{Part, Syntax, parts};
pub use repair::{intact_probes, repairs};
pub use tidy::{Tidy, as_written, tidy};

/// Lines that belong together.
#[derive(Clone, Debug, Default)]
pub struct Block<'a> {
    pub lines: Vec<Line<'a>>,
    /// It was found among other text, so it may be anything: a script, a log, a remark.
    pub is_excerpt: bool,
    pub cut_above: bool,
    pub cut_below: bool,
    /// Lines were left out somewhere in it, or it only overrides something else.
    pub has_gaps: bool,
    /// That of the command which printed it.
    pub namespace: Option<&'a str>,
}

impl<'a> Block<'a> {
    fn excerpt(lines: Vec<Line<'a>>) -> Self {
        Self { lines, is_excerpt: true, ..Self::default() }
    }
}

const HTML: &str = "HTML";

/// Wrappings nest (a diff in a fence in a quoted reply), but not without end.
const MOST_LAYERS: usize = 6;

/// Starts each of several files in one text. Every file has its own wrapping.
const FILE_HEADING: &str = "--- # file: ";

pub fn join_files(mut files: Vec<(String, String)>) -> String {
    match files.len() {
        1 => files.remove(0).1,
        _ => files
            .iter()
            .map(|(name, text)| format!("{FILE_HEADING}{}\n{}\n", name.replace(char::is_control, " "), text.trim_end()))
            .collect(),
    }
}

pub fn unwrap<'a>(lines: Vec<Line<'a>>, side: Side, tidying: &mut Tidying) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let is_heading = |line: &Line<'_>| line.indent == 0 && line.text.starts_with(FILE_HEADING);
    let files =
        if lines.iter().any(is_heading) { lines.split(is_heading).map(<[_]>::to_vec).collect() } else { vec![lines] };
    for lines in files {
        peel(Block { lines, ..Block::default() }, side, MOST_LAYERS, tidying, &mut blocks);
    }
    blocks
}

fn peel<'a>(mut block: Block<'a>, side: Side, layers: usize, tidying: &mut Tidying, done: &mut Vec<Block<'a>>) {
    line::restore_first_indent(&mut block.lines);
    line::dedent(&mut block.lines);
    let lines = &block.lines;
    let peeled = || {
        None.or_else(|| Some(("Markdown", fences::split(lines)?)))
            .or_else(|| Some(("Markdown", fences::inline(lines)?)))
            .or_else(|| Some(("Markdown", fences::in_sentences(lines)?)))
            .or_else(|| Some((HTML, html::split(lines)?)))
            .or_else(|| Some(("shell lines", shell::split(lines)?)))
            .or_else(|| Some((side.dropped(), diff::split_normal(lines, side)?)))
            .or_else(|| Some(("quote marks", gutter::quotes(lines)?)))
            .or_else(|| Some(("borders", gutter::borders(lines)?)))
            .or_else(|| Some(("file names", gutter::file_names(lines)?)))
            .or_else(|| Some(("line numbers", gutter::numbers(lines)?)))
            .or_else(|| Some((side.dropped(), diff::split(lines, side)?)))
    };
    let Some((what, inner)) = (layers > 0).then(peeled).flatten() else { return done.push(block) };
    tidying.note(what);
    for mut inner in inner.into_iter().filter(|inner| inner.lines.iter().any(|line| !line.is_blank())) {
        inner.is_excerpt |= block.is_excerpt;
        inner.has_gaps |= block.has_gaps;
        inner.namespace = inner.namespace.or(block.namespace);
        inner.cut_above |= block.cut_above;
        inner.cut_below |= block.cut_below;
        peel(inner, side, layers - 1, tidying, done);
    }
}
