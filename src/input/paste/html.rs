//! YAML as a web page's or an e-mail's source has it.

use super::{Block, Line};

const TAGS: [&str; 9] = ["br", "span", "div", "p", "code", "b", "strong", "font", "em"];
const ENTITIES: [(&str, &str); 7] =
    [("&nbsp;", " "), ("&#160;", " "), ("&quot;", "\""), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];

/// The name and the length of the tag that `text` starts with.
fn tag(text: &str) -> Option<(&str, usize)> {
    let inside = text.strip_prefix('<')?.trim_start_matches('/');
    let name = TAGS
        .into_iter()
        .find(|name| inside.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '>', '/'])))?;
    Some((name, text.bytes().take(500).position(|byte| byte == b'>')? + 1))
}

/// The length of the markup that `text` starts with, and the text that it stands for.
pub fn markup(text: &str) -> Option<(usize, &'static str)> {
    let entity =
        || ENTITIES.into_iter().find(|(name, _)| text.starts_with(name)).map(|(name, text)| (name.len(), text));
    tag(text).map(|(_, length)| (length, "")).or_else(entity)
}

fn without_margins(mut line: Line<'_>) -> Line<'_> {
    while let Some((length, text @ ("" | " "))) = markup(line.text) {
        line = Line { indent: line.indent + text.len() + line.after(length).indent, ..line.after(length) };
    }
    while let Some(at) =
        line.text.rfind('<').filter(|&at| tag(&line.text[at..]).is_some_and(|tag| at + tag.1 == line.text.len()))
    {
        line.text = line.text[..at].trim_end();
    }
    line
}

/// One line for each that a browser would show. Markup within a line is left to `tidy`.
pub fn split<'a>(lines: &[Line<'a>]) -> Option<Vec<Block<'a>>> {
    let is_marked =
        |line: &Line<'_>| markup(line.text).is_some() || line.text.contains(":<br") || line.text.contains(":</");
    if !lines.iter().any(|line| is_marked(line) && without_margins(*line).text != line.text)
        && !lines.iter().any(|line| line.text.contains(":<br"))
    {
        return None;
    }
    let mut shown = Vec::new();
    for line in lines {
        let is_break = |&(at, _): &(usize, &str)| {
            tag(&line.text[at..]).is_some_and(|(name, _)| matches!(name, "br" | "div" | "p"))
        };
        let cuts: Vec<_> = [0]
            .into_iter()
            .chain(line.text.match_indices('<').filter(is_break).map(|(at, _)| at))
            .chain([line.text.len()])
            .collect();
        let pieces = cuts
            .windows(2)
            .map(|cut| Line { indent: if cut[0] == 0 { line.indent } else { 0 }, text: &line.text[cut[0]..cut[1]] });
        shown.extend(pieces.map(without_margins).filter(|line| !line.is_blank()));
    }
    Some(vec![Block { lines: shown, ..Block::default() }])
}
