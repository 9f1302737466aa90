//! The page's signals. The text is the single source of truth: every edit goes through it.

use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::HtmlTextAreaElement;

use super::shown::Shown;
use crate::advice::{Standards, Team};
use crate::analysis::{self, Pick};
use crate::examples::{self, Example};
use crate::input::{Difference, History, Reader, Reading};
use crate::model::{Change, Origin, ProbeKind, Span};
use crate::report::stories::Play;
use crate::timing::{Assumptions, Fault, Subject};

/// In bytes. The editor shows only the start of such a text until it has been read.
pub const LONG_TEXT: usize = 100_000;

/// What the pointer or the focus is on. Text, form, figures and timeline each mark their share of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointed {
    Probe(ProbeKind),
    Text(Span),
}

#[derive(Clone, Copy)]
pub struct Page {
    pub text: RwSignal<Arc<String>>,
    /// Of the present text, readable or not.
    pub reading: RwSignal<Arc<Reading>>,
    pub shown: RwSignal<Shown>,
    pub fault: RwSignal<Fault>,
    pub play: RwSignal<Play>,
    pub pointed: RwSignal<Option<Pointed>>,
    /// Why the last edit from outside the editor could not be made.
    pub refusal: RwSignal<Option<String>>,
    /// Something to say about the page as a whole, until it is dismissed.
    pub notice: RwSignal<Option<String>>,
    pub history: RwSignal<History>,
    pub team: RwSignal<Team>,
    /// The earlier text that the user pinned for comparison.
    pub pinned: RwSignal<Option<(Arc<String>, Arc<Reading>)>>,
    /// How much of a long text has been read, while that lasts.
    pub progress: RwSignal<Option<f64>>,
    /// Away while a reading is under way.
    pub(super) reader: StoredValue<Option<Reader>>,
    /// What to choose once the text is read: a container, or the likeliest.
    pub(super) next_pick: StoredValue<Option<Option<Pick>>>,
}

impl Page {
    pub fn new() -> Self {
        let mut reader = Reader::default();
        let reading = Arc::new(reader.read(&[examples::WORKED.text]));
        Self {
            text: RwSignal::new(examples::WORKED.text.to_owned().into()),
            shown: RwSignal::new(Shown::new(reading.clone(), Assumptions::default(), Standards::default())),
            reading: RwSignal::new(reading),
            fault: RwSignal::default(),
            play: RwSignal::default(),
            pointed: RwSignal::default(),
            refusal: RwSignal::default(),
            notice: RwSignal::default(),
            history: RwSignal::default(),
            team: RwSignal::default(),
            pinned: RwSignal::default(),
            progress: RwSignal::default(),
            reader: StoredValue::new(Some(reader)),
            next_pick: StoredValue::new(None),
        }
    }

    /// Reads the chosen container, and follows it.
    pub fn with_subject<T>(self, read: impl FnOnce(Subject<'_>) -> T) -> Option<T> {
        self.shown.read().subject().map(read)
    }

    /// There is a container, and more is known of it than its pod's name.
    pub fn has_spec(self) -> bool {
        self.with_subject(|subject| subject.pod.origin != Origin::Listing).unwrap_or(false)
    }

    pub fn with_given<T>(self, read: impl FnOnce(&Assumptions) -> T) -> T {
        read(&self.shown.read().analysis.given)
    }

    pub fn assume(self, change: impl FnOnce(&mut Assumptions)) {
        let mut given = self.shown.read_untracked().analysis.given.clone();
        change(&mut given);
        self.shown.update(|shown| *shown = shown.assuming(given, shown.analysis.standards.clone()));
    }

    /// An unknown name, or none, means no platform.
    pub fn choose_platform(self, name: &str) {
        let team = self.team.read_untracked();
        let standards = Standards { platform: team.profile(name).ok(), ..team.standards.clone() };
        self.shown.update(|shown| *shown = shown.assuming(shown.analysis.given.clone(), standards));
    }

    pub fn choose(self, pick: Pick) {
        self.shown.update(|shown| shown.pick = Some(pick));
        self.forget_run();
    }

    /// Dragged positions belong to the probes that they were dragged on.
    fn forget_run(self) {
        self.play.update(|play| *play = Play { lean: play.lean, ending: play.ending, ..Play::of(play.story) });
    }

    pub fn point(self, pointed: Option<Pointed>) {
        if self.pointed.get_untracked() != pointed {
            self.pointed.set(pointed);
        }
    }

    pub fn points_at(self, kind: ProbeKind) -> bool {
        self.pointed.get() == Some(Pointed::Probe(kind))
    }

    /// Takes what the editor now holds. Quick edits from one `source` are undone together.
    pub fn typed(self, text: String, source: &str) {
        let before = self.text.get_untracked();
        if *before != text {
            self.history.update(|history| history.record(&before, &text, source, js_sys::Date::now()));
            self.read(text);
        }
    }

    fn read(self, text: String) {
        self.text.set(text.into());
        self.refusal.set(None);
        self.forget_run();
        super::background::read(self);
    }

    /// Puts a text into the editor, touching only what differs so that the scroll position stays.
    fn write(self, text: &str) {
        let (textarea, before) = (textarea(), self.text.get_untracked());
        let (range, new) = Difference::find(&before, text);
        // A browser takes far longer to lay out a long text than we take to read it, so the answer goes first.
        if new.len() > LONG_TEXT || textarea.read_only() {
            textarea.set_read_only(true);
            let head = text.char_indices().nth(2000).map_or(text, |(end, _)| &text[..end]);
            return textarea.set_value(head);
        }
        let start = utf16_length(&before[..range.start]);
        _ = textarea.set_range_text_with_start_and_end(new, start, start + utf16_length(&before[range]));
        _ = textarea.set_selection_range(start + utf16_length(new), start + utf16_length(new));
    }

    pub fn replace(self, mut text: String, source: &str) {
        // A textarea keeps only LF.
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if text != **self.text.read_untracked() {
            self.write(&text);
            self.typed(text, source);
        }
    }

    /// Puts in a text that has nothing to do with the last.
    pub fn open(self, text: &str) {
        self.open_at(text, None);
    }

    pub fn open_at(self, text: &str, pick: Option<Pick>) {
        self.next_pick.set_value(Some(pick));
        self.replace(text.to_owned(), "");
        // The text may be the very same, and then nothing has read it.
        if self.next_pick.read_value().is_some() {
            super::background::read(self);
        }
        textarea().scroll_to_with_x_and_y(0.0, 0.0);
    }

    pub fn open_example(self, example: &Example) {
        self.open(example.text);
        self.assume(|given| example.assume(given));
        self.fault.set(example.fault);
        self.play.set(Play::of(example.story));
    }

    pub fn step_history(self, forward: bool) {
        let text = self.text.get_untracked();
        let stepped = self.history.write().step(&text, forward);
        if let Some(text) = stepped {
            self.write(&text);
            self.read(text);
        }
    }

    pub fn edit(self, change: &Change, source: &str) {
        self.apply(self.shown.get_untracked().pick, std::slice::from_ref(change), source);
    }

    pub fn apply(self, pick: Option<Pick>, changes: &[Change], source: &str) {
        let text = self.text.get_untracked();
        let is_blank = || text.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let edited = match &mut *self.reader.write_value() {
            _ if self.shown.read_untracked().is_stale => Err("Mend the text first."),
            _ if pick.is_none() && !is_blank() => {
                Err("There is no container in the text to add a probe to. Clear it to start afresh.")
            }
            None => Err("The text is still being read."),
            Some(reader) => analysis::apply(&text, reader, pick, changes).map_err(|_| "The form cannot change this."),
        };
        match edited {
            Ok(text) => self.replace(text, source),
            Err(reason) => self.refusal.set(Some(reason.to_owned())),
        }
    }
}

/// The editor's text box, once the page is laid out.
pub fn textarea() -> HtmlTextAreaElement {
    document().get_element_by_id("source").unwrap_throw().unchecked_into()
}

pub fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}
