//! The ways in which the text changes.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;

use super::{Page, Snapshot};
use crate::analysis::{self, Pick};
use crate::examples::Example;
use crate::input::{self, Difference, EditError, Excerpt};
use crate::model::Change;
use crate::report::scenarios::ScenarioOptions;

/// How a text relates to the one before it.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// A key in the editor.
    Key,
    /// A key in the field with this id.
    Field(String),
    /// Any other change to a part of it.
    Part,
    /// It has nothing to do with the last.
    Whole,
    /// It comes from a link or a reload, with this container chosen.
    Restored(Option<Pick>),
}

impl Edit {
    pub(super) fn is_new_text(&self) -> bool {
        matches!(self, Self::Whole | Self::Restored(_))
    }

    /// Quick edits from one source are undone together.
    fn source(&self) -> &str {
        match self {
            Self::Key => "keys",
            Self::Field(id) => id,
            _ => "",
        }
    }
}

/// A textarea keeps only LF.
fn cleaned(text: String) -> String {
    let text = input::without_colours(text);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

impl Page {
    pub fn set_text(self, text: String, edit: Edit) {
        self.set_clean_text(cleaned(text), edit);
    }

    /// Puts `new` in place of a part of the text.
    pub fn splice(self, place: Range<usize>, new: String, edit: Edit) {
        let old = self.text.get_untracked();
        self.set_clean_text([&old[..place.start], &cleaned(new), &old[place.end..]].concat(), edit);
    }

    fn set_clean_text(self, text: String, edit: Edit) {
        let old = self.text.get_untracked();
        if *old != text {
            self.history.update(|history| history.record(&old, &text, edit.source(), js_sys::Date::now()));
        } else if !edit.is_new_text() {
            return;
        }
        if edit.is_new_text() {
            self.caveats.set(Vec::new());
        }
        if edit == Edit::Whole || (edit == Edit::Key && text.trim().is_empty()) {
            self.leave_behind(text.trim().is_empty());
        }
        self.take_text(text, edit);
    }

    fn take_text(self, text: String, edit: Edit) {
        self.excerpt.set(match edit.is_new_text() {
            true => Excerpt::near(&text, 0),
            false => self.excerpt.get_untracked().following(&self.text.read_untracked(), &text),
        });
        self.text.set(text.into());
        if !matches!(edit, Edit::Field(_)) {
            self.drafts_outdated.notify();
        }
        self.forget_run();
        self.read_text(edit);
    }

    /// What was said of one text must not pass for said of another. A workload's name shows that it is
    /// the same, and so does a comparison.
    fn leave_behind(self, is_cleared: bool) {
        self.shelf.set_value(Default::default());
        if self.pinned.read_untracked().is_none() {
            self.merges.set(false);
            self.assumptions.update(|assumptions| {
                assumptions.facts.clear();
                assumptions.what_if.clear();
                assumptions.workload_facts.retain(|(id, _)| id.workload.is_some() && !is_cleared);
            });
        }
    }

    pub fn open_example(self, example: &Example) {
        self.merges.set(false);
        self.set_text(example.text.to_owned(), Edit::Restored(None));
        self.shelf.set_value(Default::default());
        self.assumptions.update(|assumptions| example.assume(assumptions));
        self.fault.set(example.fault);
        self.options.set(ScenarioOptions::of(example.scenario));
    }

    pub fn step_history(self, forward: bool) {
        let old = self.text.get_untracked();
        let Some(text) = self.history.write().step(&old, forward) else { return };
        let is_another_text = Difference::find(&old, &text).0.len() > old.len() / 2;
        self.take_text(text, if is_another_text { Edit::Whole } else { Edit::Part });
    }

    /// The text as it is now, if it has been read.
    pub fn snapshot(self) -> Result<Snapshot, EditError> {
        let read = self.answered.get_untracked();
        Arc::ptr_eq(&read.text, &self.text.read_untracked()).then_some(read).ok_or(EditError::Unreadable)
    }

    /// The text of `read` with these changes made.
    pub fn edited(self, read: &Snapshot, pick: Option<Pick>, changes: &[Change]) -> Result<String, EditError> {
        match (changes, &mut *self.reader.write_value()) {
            ([change], _) => {
                let target = pick.and_then(|pick| Some((read.reading.workloads.get(pick.workload)?, pick.container)));
                input::edit(&read.text, &read.reading, target, change)
            }
            (_, Some(reader)) => analysis::apply(&read.text, reader, pick, changes),
            (_, None) => Err(EditError::Unreadable),
        }
    }

    /// Makes a suggested change, or says why not.
    pub fn apply(self, pick: Option<Pick>, changes: &[Change]) -> Result<(), EditError> {
        self.set_text(self.edited(&self.snapshot()?, pick, changes)?, Edit::Part);
        self.sentence.get_untracked().inspect(|sentence| crate::web::browser::focus_quietly(sentence));
        Ok(())
    }

    /// Switches a probe or its handler. What goes is kept, for when it is chosen again.
    pub fn switch(self, change: &Change) -> Result<(), EditError> {
        let read = self.snapshot()?;
        let target = self.pick.get_untracked().map(|pick| (&read.reading.workloads[pick.workload], pick.container));
        let text = self.shelf.write_value().edit(&read.text, &read.reading, target, change)?;
        self.set_text(text, Edit::Part);
        Ok(())
    }
}
