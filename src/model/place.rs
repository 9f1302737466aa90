//! Where something stands in the user's text.

/// A stretch of the user's text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Which of the texts that were read together.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

/// Where a mapping stands, so that an edit can find it again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub document: usize,
    pub path: Vec<Step>,
}
