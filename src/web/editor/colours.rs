//! Syntax colours, a line at a time. They only help the eye: nothing is read by them.

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Token {
    Plain,
    Key,
    Number,
    Quoted,
    Comment,
}

impl Token {
    pub fn class(self) -> &'static str {
        self.into()
    }
}

/// The length of the quoted string that `text` starts with.
fn quoted_length(text: &str) -> usize {
    let (quote, mut is_escaped) = (text.as_bytes()[0], false);
    let closes = |byte: u8| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = !was_escaped && byte == b'\\' && quote == b'"';
        !was_escaped && byte == quote
    };
    text.bytes().skip(1).position(closes).map_or(text.len(), |at| at + 2)
}

/// The pieces of a line, in order and with nothing left out.
pub fn tokens(line: &str) -> Vec<(Token, &str)> {
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let is_gap = |c: char| c.is_whitespace() || "{}[],".contains(c);
        // `describe` prints `#success=1 #failure=3`.
        let is_comment = first == '#' && !rest.split(' ').next().is_some_and(|word| word.contains('='));
        let length = match first {
            _ if is_comment => rest.len(),
            '"' | '\'' => quoted_length(rest),
            _ if is_gap(first) => rest.find(|c| !is_gap(c)).unwrap_or(rest.len()),
            _ => rest.find(is_gap).unwrap_or(rest.len()),
        };
        let (piece, after) = rest.split_at(length);
        let token = match first {
            _ if is_comment => Token::Comment,
            '"' | '\'' if after.starts_with(':') => Token::Key,
            '"' | '\'' => Token::Quoted,
            _ if piece.len() > 1 && piece.ends_with(':') => Token::Key,
            '0'..='9' if piece.parse::<f64>().is_ok() => Token::Number,
            _ => Token::Plain,
        };
        tokens.push((token, piece));
        rest = after;
    }
    tokens
}
