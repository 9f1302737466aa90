//! A browser compiles each function of the wasm when it is first called, which would double the
//! wait for a first paste. So the page answers its own examples once, unseen, while it is idle.

use std::sync::Arc;

use leptos::prelude::*;

use super::{Page, answer, findings, overview};
use crate::examples;
use crate::input::{Reader, join_files};

pub fn rehearse() {
    let text = join_files(examples::all().map(|example| (String::new(), example.text.to_owned())).collect());
    Owner::new().with(|| {
        let page = Page::new();
        let shown = page.shown.read_untracked().after_edit(Arc::new(Reader::default().read(&[&text])));
        page.shown.set(shown);
        overview::overview(page)();
        answer::answer(page);
        findings::findings(page);
    });
}
