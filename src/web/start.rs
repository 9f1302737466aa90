//! What the page begins with: the team's file, then a link or what the tab held before a reload.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::dom::listen;
use super::state::textarea;
use super::{Page, sharing};
use crate::advice::Team;
use crate::model::quoted;
use crate::share::View;

const STORAGE_KEY: &str = "probetime";

/// The loader fetches the team's file while the wasm is on its way.
pub fn team_file() -> js_sys::Promise {
    js_sys::Promise::resolve(&js_sys::Reflect::get(&window(), &"probetimeTeamFile".into()).unwrap_or_default())
}

pub fn adopt_team(page: Page, team_file: Option<String>) {
    let team = team_file.map(|text| Team::read(&text)).unwrap_or_default();
    if !team.mistakes.is_empty() {
        page.notice.set(Some(format!(
            "The team's file {} has a mistake, which is left out: {}",
            quoted("probetime.yaml"),
            team.mistakes.join("; ")
        )));
    }
    page.shown.update(|shown| *shown = shown.assuming(team.given.clone(), team.standards.clone()));
    page.team.set(team);
}

pub fn reopen(page: Page) {
    textarea().set_value(&page.text.read_untracked());
    if !open_link(page) {
        let kept = storage().and_then(|storage| View::decode(&storage.get_item(STORAGE_KEY).ok()??)?.ok());
        kept.into_iter().for_each(|view| sharing::restore(page, view));
    }
    page.history.set(Default::default());
    listen(&window(), ev::hashchange, move |_| _ = open_link(page));
    listen(&window(), ev::pagehide, move |_| _ = keep(page));
    // Only a text too large for the tab's storage would be lost, and only then is the user asked.
    listen(&window(), ev::beforeunload, move |event| {
        if keep(page).is_none() && page.text.read_untracked().len() > 1 << 20 {
            event.prevent_default();
        }
    });
}

/// It lasts as long as the tab.
fn storage() -> Option<web_sys::Storage> {
    window().session_storage().ok()?
}

fn keep(page: Page) -> Option<()> {
    let (storage, view) = (storage()?, sharing::view(page, true));
    storage.remove_item(STORAGE_KEY).ok()?;
    // An untouched page should follow the team's file as it is at the next load.
    let is_untouched = view.text == crate::examples::WORKED.text
        && view.before.is_none()
        && view.given == page.team.read_untracked().given;
    if is_untouched { Some(()) } else { storage.set_item(STORAGE_KEY, &view.encode()).ok() }
}

/// Returns whether the address held a link that could be opened.
fn open_link(page: Page) -> bool {
    let location = window().location();
    match View::decode(&location.hash().unwrap_or_default()) {
        Some(Ok(view)) => {
            sharing::restore(page, view);
            // Left in the address, it would undo the user's edits at the next reload.
            let bare = location.href().ok().and_then(|address| Some(address.split_once('#')?.0.to_owned()));
            _ = window().history().map(|history| history.replace_state_with_url(&JsValue::NULL, "", bare.as_deref()));
            return true;
        }
        Some(Err(reason)) => page.notice.set(Some(reason.to_string())),
        None => {}
    }
    false
}
