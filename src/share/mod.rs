//! A view of the page as a string, for a link's fragment and for surviving a reload.

mod essentials;
mod link;
mod surroundings;

pub use essentials::essentials;
pub use link::View;
