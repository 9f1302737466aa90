//! `v1=` and then JSON, compressed with zlib and written in base64url. `docs/sharing.md` lists the
//! fields. Links are kept for years, so a field is never renamed and never changes its meaning.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::analysis::Pick;
use crate::input::MAX_BYTES;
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
        let facts = given.facts.iter().map(|(container, facts)| {
            (
                container.clone(),
                Fact::ALL
                    .into_iter()
                    .filter(|&fact| facts[fact as usize].is_some())
                    .map(|fact| (fact.name(), time_value(facts[fact as usize])))
                    .collect::<Value>(),
            )
        });
        let mut state = json!({
            "text": self.text,
            "before": self.before,
            "pick": self.pick.map(|pick| [pick.workload, pick.container]),
            "kubernetes": given.version.to_string(),
            "lag": time_value(given.lag),
            "backOffCap": time_value(given.back_off_cap),
            "nodes": given.nodes,
            "facts": facts.collect::<serde_json::Map<_, _>>(),
            "platform": self.platform,
            "fault": self.fault.name(),
            "story": play.story.name(),
            "run": play.lean.name(),
            "at": time_value(play.at),
            "stall": time_value(play.stall),
            "failsLiveness": play.fails_liveness,
            "killed": play.ending.map(|ending| ending == Ending::ProbeKill),
        });
        state.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let level = if self.text.len() > 100_000 { 1 } else { 9 };
        format!(
            "{PREFIX}{}",
            URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(state.to_string().as_bytes(), level))
        )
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
        let mut given = Assumptions {
            version: state["kubernetes"].as_str()?.parse().ok()?,
            lag: length(&state["lag"]),
            back_off_cap: length(&state["backOffCap"]),
            nodes: state["nodes"].as_i64().map(|nodes| nodes.clamp(1, 1_000_000)),
            ..Assumptions::default()
        };
        for (container, facts) in state["facts"].as_object().into_iter().flatten() {
            for fact in Fact::ALL {
                given.set(
                    container,
                    fact,
                    time_of(&facts[fact.name()])
                        .filter(|time| fact == Fact::Stop && time.is_forever())
                        .or(length(&facts[fact.name()])),
                );
            }
        }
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
