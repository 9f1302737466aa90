//! "Assuming it…": what moves this scenario's answer, beside its sentence. The rest is folded away.

mod input;

use leptos::prelude::*;

use crate::incident::fault::{self, Measure};
use crate::model::{Role, Time};
use crate::report::scenarios::Scenario;
use crate::report::words;
use crate::timing::back_off::Ending;
use crate::timing::{Fact, Fault, starting};
use crate::web::Page;
use crate::web::controls::{Disclosure, Menu};
use crate::web::text_field::{Content, Draft, Shape, TextField};
use input::{Input, Need};

#[component]
pub fn Assumptions() -> impl IntoView {
    let page = Page::get();
    let is_open = RwSignal::new(false);
    // A box that is in view only for its value must not go when that is deleted.
    let focused = RwSignal::new(None::<Input>);
    let inputs = Memo::new(move |_| {
        let (options, fault) = (page.result.read().options, page.fault.get());
        let is_shown = |input: &Input| match page.with_subject(|subject| input.need(subject, options, fault)) {
            Some(Need::Now) => true,
            Some(Need::Rare) => is_open.get() || focused.get() == Some(*input),
            _ => false,
        };
        Input::ALL.into_iter().filter(is_shown).collect::<Vec<_>>()
    });
    let is_about_failing = Memo::new(move |_| matches!(page.scenario(), Scenario::Breaks | Scenario::Stalls));
    let boots_under_probes = move || {
        let options = page.result.read().options;
        options.scenario == Scenario::CrashLoop && options.ending == Some(Ending::ProbeKill)
    };
    view! {
        <div id="assumptions" role="group" aria-label="Assumptions" hidden=move || page.pick.read().is_none()>
            <span>"Assuming it"</span>
            <Show when=move || is_about_failing.get()>
                <WayOfFailing />
            </Show>
            <LoopCause />
            <For each=move || inputs.get() key=|input| input.name() let:input>
                <Assumption
                    input
                    on:focusin=move |_| focused.set(Some(input))
                    on:focusout=move |_| _ = focused.try_set(None)
                />
            </For>
            <ObservedBoot />
            <Show when=boots_under_probes>
                <WhileBooting />
            </Show>
            <Show when=move || is_open.get() || page.platform.read().is_some()>
                <Platform />
            </Show>
            <Disclosure open=is_open attr:aria-label="More assumptions">
                "More"
            </Disclosure>
        </div>
    }
}

#[component]
fn Assumption(input: Input) -> impl IntoView {
    let page = Page::get();
    let content = Memo::new(move |_| {
        let shown = |time: Time| if time.is_forever() { "never".to_owned() } else { time.as_secs().to_string() };
        let content = page.with_subject(|subject| Content {
            value: input.value(subject).map(shown).unwrap_or_default(),
            placeholder: input.placeholder(subject, page.scenario()),
            is_disabled: false,
        });
        content.unwrap_or_default()
    });
    let begin = move || -> Draft {
        let (original, container) =
            untrack(|| (page.assumptions.get(), page.with_subject(|subject| subject.id()).unwrap_or_default()));
        Box::new(move |typed| {
            let mut assumptions = original.clone();
            if let Some(typed) = typed.map(str::trim) {
                let value = (!typed.is_empty()).then(|| input.parse(typed)).transpose()?;
                input.set(&mut assumptions, &container, value);
            }
            page.assumptions.set(assumptions);
            Ok(())
        })
    };
    let phrase = Signal::derive(move || {
        input.phrase(page.with_subject(|subject| subject.role()).unwrap_or(Role::App)).to_owned()
    });
    let is_word = move || {
        let content = content.read();
        (if content.value.is_empty() { &content.placeholder } else { &content.value }).parse::<f64>().is_err()
    };
    // A phone's number pad cannot spell "never".
    let shape = if input == Input::Fact(Fact::Stop) { Shape::Line } else { Shape::Number };
    view! {
        <span class="assumption" class:worded=is_word>
            <label for=input.name()>{phrase}</label>
            <TextField id=input.name() label=phrase content begin shape />
            <span class="unit" hidden=is_word>
                {input.unit()}
            </span>
        </span>
    }
}

/// Offers the boot time that the logs show.
#[component]
fn ObservedBoot() -> impl IntoView {
    let page = Page::get();
    move || {
        let observed = page.with_subject(|subject| {
            let measures = fault::measured(subject.pod.status.as_ref()?);
            let (_, boot, _) =
                measures.into_iter().find(|(measure, ..)| matches!(measure, Measure::Boot | Measure::BootAtMost))?;
            Some((subject.id(), boot, subject.told(Fact::Boot) == Some(boot)))
        });
        let (id, boot, is_used) = observed??;
        Some(view! {
            <button
                type="button"
                id="observed-boot"
                class="link"
                disabled=is_used
                on:click=move |_| {
                    page.assumptions.write().set_for(&id, Fact::Boot, Some(boot));
                    page.drafts_outdated.notify();
                }
            >
                {if is_used {
                    "The boot time is observed".to_owned()
                } else {
                    format!("Use the observed boot, {boot}")
                }}
            </button>
        })
    }
}

#[component]
fn Alternatives(
    id: &'static str,
    phrase: &'static str,
    labels: Vec<String>,
    #[prop(into)] chosen: Signal<Option<usize>>,
    #[prop(into)] choose: Callback<(usize,)>,
) -> impl IntoView {
    view! {
        <span class="assumption">
            <label for=id>{phrase}</label>
            <Menu labels chosen choose attr:id=id />
        </span>
    }
}

fn labels<const N: usize>(labels: [&str; N]) -> Vec<String> {
    labels.map(str::to_owned).to_vec()
}

#[component]
fn WayOfFailing() -> impl IntoView {
    let fault = Page::get().fault;
    view! {
        <Alternatives
            id="fault"
            phrase="fails by"
            labels=labels(Fault::ALL.map(words::way_of_failing))
            chosen=Signal::derive(move || Fault::ALL.iter().position(|&each| each == fault.get()))
            choose=move |index: usize| fault.set(Fault::ALL[index])
        />
    }
}

#[component]
fn WhileBooting() -> impl IntoView {
    let fault = Page::get().fault;
    let ways = [Fault::Hang, Fault::Error, Fault::Refused];
    view! {
        <Alternatives
            id="while-booting"
            phrase="and until it has booted, it"
            labels=labels(ways.map(Fault::verb))
            chosen=Signal::derive(move || ways.iter().position(|&each| each == starting::while_booting(fault.get())))
            choose=move |index: usize| fault.set(ways[index])
        />
    }
}

#[component]
fn LoopCause() -> impl IntoView {
    let page = Page::get();
    let options = Memo::new(move |_| page.result.read().options);
    let endings = [Ending::Exit, Ending::ProbeKill];
    view! {
        <Show when=move || {
            options.get().scenario == Scenario::CrashLoop && page.subject_is(|subject| subject.boot_guard().is_some())
        }>
            <Alternatives
                id="ending"
                phrase="loops because"
                labels=labels(["it exits", "a probe kills it"])
                chosen=Signal::derive(move || endings.iter().position(|&each| options.get().ending == Some(each)))
                choose=move |index: usize| {
                    page.options.update(|options| (options.ending, options.at) = (Some(endings[index]), None))
                }
            />
        </Show>
    }
}

#[component]
fn Platform() -> impl IntoView {
    let page = Page::get();
    let names = StoredValue::new(
        page.team.read_value().profiles.iter().map(|profile| profile.name.clone()).collect::<Vec<_>>(),
    );
    let chosen = move || {
        let platform = page.platform.get();
        Some(names.read_value().iter().rposition(|name| Some(name) == platform.as_ref()).map_or(0, |index| index + 1))
    };
    view! {
        <Alternatives
            id="platform"
            phrase="runs on"
            labels=[labels(["plain Kubernetes"]), names.get_value()].concat()
            chosen=Signal::derive(chosen)
            choose=move |index: usize| {
                page.platform.set(index.checked_sub(1).map(|index| names.read_value()[index].clone()))
            }
        />
    }
}
