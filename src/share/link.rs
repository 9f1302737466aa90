//! `v1=` and then JSON, compressed with zlib and written in base64url. `docs/sharing.md` lists the
//! fields. Links are kept for years, so a field is never renamed and never changes its meaning.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use crate::analysis::Pick;
use crate::input::MAX_BYTES;
use crate::input::render::{self, Fields, field};
use crate::model::Time;
use crate::report::stories::{Play, Story};
use crate::timing::back_off::Ending;
use crate::timing::sim::Lean;
use crate::timing::{Assumptions, Fact, Fault};

const PREFIX: &str = "v1=";
const DAMAGED: &str = "This link is cut off or damaged, so it was not opened. Chats often shorten long links: ask for it again, in a code block.";
const NEWER: &str = "This link was made by a newer probetime, and cannot be opened here.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub text: String,
    /// The pinned text of a comparison.
    pub before: Option<String>,
    pub pick: Option<Pick>,
    pub given: Assumptions,
    pub platform: Option<String>,
    pub fault: Fault,
    pub play: Play,
}

/// Seconds; a time that never comes is the word.
fn time_value(time: Option<Time>) -> Value {
    time.map_or(Value::Null, |time| if time.is_forever() { "never".into() } else { time.as_secs().into() })
}

fn time_of(value: &Value) -> Option<Time> {
    if value == "never" {
        Some(Time::FOREVER)
    } else {
        value.as_f64().map(|seconds| Time::from_secs(seconds.clamp(-1e24, 1e24)))
    }
}

fn named<T: Copy + Default>(all: &[T], name: fn(T) -> &'static str, value: &Value) -> T {
    all.iter().copied().find(|&each| value == name(each)).unwrap_or_default()
}

impl View {
    pub fn encode(&self) -> String {
        let Self { given, play, .. } = self;
        let mut facts = Fields::default();
        for (container, told) in given.facts.iter() {
            let each = Fact::ALL
                .iter()
                .fold(Fields::default(), |each, &fact| each.with(fact.name(), time_value(told[fact as usize])));
            facts.set(container, each.into());
        }
        let state = field("text", self.text.as_str())
            .with("before", self.before.as_deref())
            .with("pick", self.pick.map(|pick| vec![pick.workload, pick.container]))
            .with("kubernetes", given.version.to_string())
            .with("lag", time_value(given.lag))
            .with("backOffCap", time_value(given.back_off_cap))
            .with("nodes", given.nodes)
            .with("facts", facts)
            .with("platform", self.platform.as_deref())
            .with("fault", self.fault.name())
            .with("story", play.story.name())
            .with("run", play.lean.name())
            .with("at", time_value(play.at))
            .with("stall", time_value(play.stall))
            .with("failsLiveness", play.fails_liveness)
            .with("killed", play.ending.map(|ending| ending == Ending::ProbeKill));
        let (json, level) = (render::flow(&state.into(), true), if self.text.len() > 100_000 { 1 } else { 9 });
        PREFIX.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), level))
    }

    /// None if the fragment is not one of ours.
    pub fn decode(fragment: &str) -> Option<Result<Self, &'static str>> {
        let (version, data) = fragment.trim_start_matches('#').strip_prefix('v')?.split_once('=')?;
        Some(if version.parse::<u32>().ok()? == 1 { Self::decode_first(data).ok_or(DAMAGED) } else { Err(NEWER) })
    }

    fn decode_first(data: &str) -> Option<Self> {
        // A sentence's full stop or bracket often clings to a link.
        let bytes = URL_SAFE_NO_PAD.decode(data.trim_end_matches(['.', ',', ')', '=', '>'])).ok()?;
        let state: Value = serde_json::from_slice(
            &miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, 3 * MAX_BYTES).ok()?,
        )
        .ok()?;
        let length =
            |value: &Value| time_of(value).filter(|time| (Time::ZERO..=Time::secs(1_000_000_000_000)).contains(time));
        let told = |(container, facts): (&String, &Value)| {
            let time = |fact: Fact| {
                let value = &facts[fact.name()];
                time_of(value).filter(|time| fact == Fact::Stop && time.is_forever()).or(length(value))
            };
            (container.clone(), Fact::ALL.map(time))
        };
        let given = Assumptions {
            version: state["kubernetes"].as_str()?.parse().ok()?,
            lag: length(&state["lag"]),
            back_off_cap: length(&state["backOffCap"]),
            nodes: state["nodes"].as_i64().map(|nodes| nodes.clamp(1, 1_000_000)),
            facts: state["facts"].as_object().map(|facts| facts.iter().map(told).collect()).unwrap_or_default(),
        };
        let position = |index: usize| usize::try_from(state["pick"][index].as_u64()?).ok();
        let play = Play {
            lean: named(&Lean::ALL, Lean::name, &state["run"]),
            at: time_of(&state["at"]).filter(|at| !at.is_forever()),
            stall: length(&state["stall"]),
            fails_liveness: state["failsLiveness"].as_bool(),
            ending: state["killed"].as_bool().map(|killed| if killed { Ending::ProbeKill } else { Ending::Exit }),
            ..Play::of(named(&Story::ALL, Story::name, &state["story"]))
        };
        Some(Self {
            text: state["text"].as_str()?.to_owned(),
            before: state["before"].as_str().map(str::to_owned),
            pick: position(0).zip(position(1)).map(|(workload, container)| Pick { workload, container }),
            given,
            platform: state["platform"].as_str().map(str::to_owned),
            fault: named(&Fault::ALL, Fault::name, &state["fault"]),
            play,
        })
    }
}
