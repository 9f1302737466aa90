//! What was taken off a text before it could be read.

/// What was taken off or mended, in the words that the page shows.
#[derive(Clone, Debug, Default)]
pub struct Tidying(pub Vec<&'static str>);

impl Tidying {
    pub fn note(&mut self, what: &'static str) {
        if !self.0.contains(&what) {
            self.0.push(what);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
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
