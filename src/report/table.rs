//! A table, for a terminal or for Markdown. Its cells are marked up as sentences are.

use super::words::{self, printable};
use crate::model::as_code;

pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A column with nothing in it is left out.
    pub fn new(head: impl IntoIterator<Item = impl Into<String>>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut table = Self { head: head.into_iter().map(Into::into).collect(), rows: rows.into_iter().collect() };
        for column in (0..table.head.len()).rev() {
            if table.rows.iter().all(|row| row[column].is_empty()) {
                std::iter::once(&mut table.head).chain(&mut table.rows).for_each(|row| drop(row.remove(column)));
            }
        }
        table
    }

    /// A cell for the user's own words.
    pub fn name(name: Option<&str>) -> String {
        name.filter(|name| !name.is_empty())
            .map_or(String::new(), |name| as_code(&name.chars().take(80).collect::<String>()))
    }

    /// The head first. None of it if there are no rows.
    pub fn aligned(&self) -> Vec<String> {
        let bare = |cell: &String| printable(&words::runs(cell).map(|(_, text)| text).collect::<String>());
        let lines = std::iter::once(&self.head).filter(|_| !self.rows.is_empty()).chain(&self.rows);
        let lines: Vec<Vec<_>> = lines.map(|row| row.iter().map(bare).collect()).collect();
        let widths: Vec<_> = (0..self.head.len())
            .map(|column| lines.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
            .collect();
        let padded = |row: &Vec<String>| {
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
        };
        lines.iter().map(|row| padded(row).trim_end().to_owned()).collect()
    }
}
