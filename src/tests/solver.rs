//! Every answer of the solver goes back through the calculator.

use proptest::prelude::*;

use super::random::seeded;
use super::subject;
use crate::advice::solver::{Target, Targets, changes};
use crate::analysis::{self, Analysis, Pick};
use crate::examples::WORKED;
use crate::input::Reader;
use crate::model::{ProbeKind, Time};
use crate::report::proposal;
use crate::timing::starting::{self, Survival};
use crate::timing::{Assumptions, Fact, Fault, Figure, Figures, stall};

fn assert_meets(targets: &Targets, text: &str) {
    let mut given = Assumptions::default();
    given.set("", Fact::Boot, targets.times[Target::Boot as usize]);
    let analysis = Analysis::of(&[text], given);
    assert_eq!(analysis.reading.findings, [], "{text}");
    let app = subject(&analysis);
    for fault in [Fault::Hang, Fault::Error] {
        for (target, figure) in
            [(Target::Removal, Figure::Removal), (Target::Kill, Figure::Kill), (Target::Recovery, Figure::Recovery)]
        {
            assert!(
                targets.times[target as usize].is_none_or(|limit| Figures::of(app, fault)[figure].max <= limit),
                "{target:?}\n{text}"
            );
        }
        let tolerated = if targets.stall_keeps_traffic {
            stall::noticed(app, fault)
        } else {
            stall::threshold(app, ProbeKind::Liveness, fault)
        };
        assert!(tolerated.min >= targets.times[Target::Stall as usize].unwrap_or_default(), "{text}");
        assert_eq!(starting::survival(app, fault), Survival::Always, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn answers_meet_their_targets_and_conflicts_end_at_the_nearest_values(
        millis in prop::array::uniform5(prop::option::of(prop_oneof![0..12_000_i64, 0..400_000_i64])), stall_keeps_traffic: bool,
    ) {
        let mut targets = Targets { times: millis.map(|each| each.map(Time::millis)), stall_keeps_traffic };
        for conflict in targets.solve().err().into_iter().flatten() {
            let &(target, nearest) = conflict.nearest.first().unwrap();
            let names_it = |time| {
                let mut changed = targets;
                changed.times[target as usize] = Some(time);
                changed.solve().is_err_and(|conflicts| conflicts.iter().any(|other| other.targets.contains(&target)))
            };
            assert!(!names_it(nearest) && names_it(nearest - Time::INSTANT));
            targets.times[target as usize] = Some(nearest);
        }
        let probes = targets.solve().unwrap();
        assert_meets(&targets, &proposal::of(&probes, None).yaml);
        let worked = super::analyse(WORKED.text);
        assert_meets(&targets, &analysis::apply(WORKED.text, &mut Reader::default(), Some(Pick::default()), &changes(&probes, Some(subject(&worked).container()))).unwrap());
    }
}

#[test]
fn loose_targets_give_the_usual_advice() {
    let [startup, liveness, readiness] =
        Targets { times: [None, None, Some(Time::secs(60)), None, None], ..Targets::default() }.solve().unwrap();
    assert_eq!(
        (startup, liveness.unwrap().values(), readiness.unwrap().values()),
        (None, [0, 10, 5, 4, 1], [0, 10, 5, 3, 1])
    );
}

#[test]
fn the_proposal_keeps_each_handler_as_it_is_written() {
    let analysis = super::analyse(
        "livenessProbe: {httpGet: {port: 1, scheme: HTTPS, httpHeaders: [{name: A, value: b}]}, initialDelaySeconds: 77}\nreadinessProbe: {exec: {command: [sh, -ec, a b]}}",
    );
    let mut targets = Targets::default();
    targets.times[Target::Boot as usize] = Some(Time::secs(90));
    let yaml = proposal::of(&targets.solve().ok().unwrap(), Some((super::subject(&analysis), &analysis.reading))).yaml;
    let probes: serde_json::Value = serde_yaml::from_str(&yaml).unwrap();
    let request = serde_json::json!({"port": 1, "scheme": "HTTPS", "httpHeaders": [{"name": "A", "value": "b"}]});
    assert_eq!((&probes["livenessProbe"]["httpGet"], &probes["startupProbe"]["httpGet"]), (&request, &request));
    assert_eq!(probes["readinessProbe"]["exec"]["command"][2], "a b");
    assert!(!yaml.contains("77"), "{yaml}");
    assert_meets(&targets, &yaml);
}
