//! "Your app": what a manifest cannot say. Rare ones stay folded until a story calls for them.

use leptos::prelude::*;

use super::Page;
use super::dom::{Element, el};
use super::parts::{card_head, disclosure, option, select};
use super::text_box::{Content, text_box};
use crate::model::{Role, Strategy, Time};
use crate::report::stories::Story;
use crate::report::words;
use crate::timing::{Assumptions, Fact, Fault, Subject};

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Fact(Fact),
    Lag,
    BackOffCap,
    Nodes,
}

const INPUTS: [Input; 10] = [
    Input::Fact(Fact::Boot),
    Input::Fact(Fact::Stop),
    Input::Lag,
    Input::Fact(Fact::Response),
    Input::Fact(Fact::PreStop),
    Input::Fact(Fact::PostStart),
    Input::Fact(Fact::Pull),
    Input::Fact(Fact::CrashAfter),
    Input::BackOffCap,
    Input::Nodes,
];

#[derive(Clone, Copy, PartialEq)]
enum Need {
    None,
    Rare,
    Now,
}

impl Input {
    fn name(self) -> &'static str {
        match self {
            Self::Fact(fact) => fact.name(),
            Self::Lag => "lag",
            Self::BackOffCap => "back-off-cap",
            Self::Nodes => "nodes",
        }
    }

    fn label(self, is_init: bool) -> &'static str {
        match self {
            Self::Fact(Fact::Boot) if is_init => "Finishes in",
            Self::Fact(Fact::CrashAfter) if is_init => "Or fails after",
            Self::Fact(Fact::Boot) => "Boots in",
            Self::Fact(Fact::Stop) => "Stops after SIGTERM in",
            Self::Fact(Fact::Response) => "A slow answer takes",
            Self::Fact(Fact::PreStop) => "Its preStop hook takes",
            Self::Fact(Fact::PostStart) => "Its postStart hook takes",
            Self::Fact(Fact::Pull) => "Its image pull takes",
            Self::Fact(Fact::CrashAfter) => "Crashes after",
            Self::Lag => "Load balancer lag",
            Self::BackOffCap => "The node's back-off cap",
            Self::Nodes => "Nodes that run it",
        }
    }

    fn value(self, subject: Subject<'_>) -> Option<Time> {
        match self {
            Self::Fact(fact) => subject.told(fact),
            Self::Lag => subject.given.lag,
            Self::BackOffCap => subject.given.back_off_cap,
            Self::Nodes => subject.given.nodes.map(Time::secs),
        }
    }

    fn placeholder(self, subject: Subject<'_>) -> String {
        let stand_in = match self {
            Self::Fact(Fact::CrashAfter) if subject.role() == Role::Init => return String::new(),
            Self::Fact(Fact::PreStop) if subject.container().pre_stop.is_none() => Some(Time::ZERO),
            Self::Fact(Fact::PostStart) if subject.container().post_start.is_none() => Some(Time::ZERO),
            Self::Fact(fact) => fact.stand_in(),
            Self::Lag => Some(Time::ZERO),
            Self::BackOffCap => Some(crate::timing::back_off::DEFAULT_CAP),
            Self::Nodes => subject.pod.controller.as_ref().and_then(|controller| controller.replicas).map(Time::secs),
        };
        stand_in.map_or("unknown".to_owned(), |time| time.as_secs().to_string())
    }

    fn need(self, subject: Subject<'_>, story: Story, fault: Fault) -> Need {
        let (container, is_init) = (subject.container(), subject.role() == Role::Init);
        let now_if = |is_needed: bool| if is_needed || self.value(subject).is_some() { Need::Now } else { Need::Rare };
        match self {
            Self::Fact(Fact::Boot) => Need::Now,
            Self::Fact(Fact::Pull) => now_if(story == Story::Starts),
            Self::Fact(Fact::CrashAfter) => now_if(is_init || story == Story::CrashLoop),
            Self::BackOffCap => now_if(story == Story::CrashLoop),
            Self::Nodes
                if matches!(
                    subject.pod.controller.as_ref().map(|controller| controller.strategy),
                    Some(Strategy::DaemonSet { .. })
                ) =>
            {
                now_if(story == Story::Rollout)
            }
            _ if is_init => Need::None,
            Self::Fact(Fact::Stop) | Self::Lag => Need::Now,
            Self::Fact(Fact::Response) => now_if(fault == Fault::Slow),
            Self::Fact(Fact::PreStop) if subject.hook_is_open(container.pre_stop) => Need::Now,
            Self::Fact(Fact::PostStart) if subject.hook_is_open(container.post_start) => {
                now_if(container.post_start.is_some())
            }
            _ => Need::None,
        }
    }

    fn parse(self, typed: &str) -> Option<Time> {
        match self {
            Self::Fact(fact) => fact.parse(typed).ok(),
            Self::Lag => Time::parse(typed),
            Self::BackOffCap => {
                Time::parse(typed).filter(|cap| (Time::secs(1)..=crate::timing::back_off::DEFAULT_CAP).contains(cap))
            }
            Self::Nodes => typed.parse().ok().filter(|nodes| (1..=1_000_000).contains(nodes)).map(Time::secs),
        }
    }

    fn set(self, given: &mut Assumptions, container: &str, value: Option<Time>) {
        match self {
            Self::Fact(fact) => {
                given.set("", fact, None);
                given.set(container, fact, value);
            }
            Self::Lag => given.lag = value,
            Self::BackOffCap => given.back_off_cap = value,
            Self::Nodes => given.nodes = value.map(|count| count.count(Time::secs(1))),
        }
    }
}

/// The name under which the chosen container's assumptions are kept.
fn container_name(page: Page) -> String {
    untrack(|| page.with_subject(|subject| subject.container().name.clone())).flatten().unwrap_or_default()
}

pub fn tell(page: Page, fact: Fact, value: Time) {
    let container = container_name(page);
    page.assume(|given| Input::Fact(fact).set(given, &container, Some(value)));
}

pub fn assumptions(page: Page) -> Element {
    let is_unfolded = RwSignal::new(false);
    let whose = move || {
        let name = page.with_subject(|subject| {
            (subject.pod.containers.len() > 1).then(|| words::printable(words::container_name(subject.container())))
        });
        name.flatten().map_or("what a manifest can't say".to_owned(), |name| format!("container {name}"))
    };
    el("section#assumptions.card")
        .hidden_if(move || !page.has_spec())
        .child(card_head(el("h2").text("Your app"), el("span.hint").live_text(whose)))
        .children(INPUTS.iter().map(|&input| row(page, input, is_unfolded)))
        .child(platform(page, is_unfolded))
        .child(disclosure("More assumptions", is_unfolded))
}

fn row(page: Page, input: Input, is_unfolded: RwSignal<bool>) -> Element {
    let is_hidden = move || {
        let need = page.with_subject(|subject| input.need(subject, page.play.read().story, page.fault.get()));
        need != Some(Need::Now) && !(need == Some(Need::Rare) && is_unfolded.get())
    };
    let content = move || {
        let shown = |time: Time| if time.is_forever() { "never".to_owned() } else { time.as_secs().to_string() };
        page.with_subject(|subject| Content {
            value: input.value(subject).map(shown).unwrap_or_default(),
            placeholder: input.placeholder(subject),
            ..Content::default()
        })
        .unwrap_or_default()
    };
    let take = move |typed: &str, _| {
        let (value, container) = (input.parse(typed.trim()), container_name(page));
        let is_valid = value.is_some() || typed.trim().is_empty();
        if is_valid {
            page.assume(|given| input.set(given, &container, value));
        }
        is_valid
    };
    let unit = match input {
        Input::Nodes => "",
        Input::Fact(Fact::Stop) => " (s, or never)",
        Input::BackOffCap => " (s, 1 to 300)",
        _ => " (s)",
    };
    let label = move || input.label(page.with_subject(|subject| subject.role() == Role::Init).unwrap_or(false));
    el("label.assumption")
        .hidden_if(is_hidden)
        .child(el("span").live_text(move || label().to_owned()).child(el("span.hint").text(unit)))
        .child(text_box(input.name(), true, Box::new(content), Box::new(take)))
}

fn platform(page: Page, is_unfolded: RwSignal<bool>) -> Element {
    let chosen = move || page.shown.read().analysis.standards.platform.as_ref().map(|profile| profile.name.clone());
    let mut options = vec![option("", "Kubernetes")];
    options.extend(page.team.read_untracked().profiles.iter().map(|profile| option(&profile.name, &profile.name)));
    let menu = select(options, move || chosen().unwrap_or_default(), move |name| page.choose_platform(name));
    el("label.assumption")
        .hidden_if(move || !is_unfolded.get() && chosen().is_none())
        .child(el("span").text("Platform"))
        .child(menu.attr("id", "platform"))
}
