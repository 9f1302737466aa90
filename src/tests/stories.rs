//! The stories' words, and charts that stay small and well-formed whatever the numbers.

use proptest::prelude::*;

use super::random::{case, seeded};
use super::{analyse, subject};
use crate::analysis::Analysis;
use crate::examples;
use crate::model::{Severity, Time};
use crate::report::chart::{Theme, View, draw};
use crate::report::formulas::derivation;
use crate::report::stories::{Play, Story, Telling, tell};
use crate::timing::back_off::Ending;
use crate::timing::sim::Lean;
use crate::timing::{Assumptions, Fact, Fault, Figure, Figures};

fn example(name: &str, change: impl FnOnce(&mut Assumptions), play: Option<Play>) -> Telling {
    let example = examples::all().find(|example| example.name == name).unwrap();
    let mut given = Assumptions::default();
    example.assume(&mut given);
    change(&mut given);
    tell(subject(&Analysis::of(&[example.text], given)), example.fault, &play.unwrap_or(Play::of(example.story)))
}

fn labels(telling: &Telling, lane: &str) -> Vec<String> {
    let lane = telling.scene.as_ref().unwrap().lanes.iter().find(|each| each.label == lane).unwrap();
    lane.bars.iter().map(|bar| bar.label.clone()).collect()
}

fn sentence(text: &str, story: Story) -> String {
    tell(subject(&analyse(text)), Fault::Hang, &Play::of(story)).sentence
}

#[test]
fn the_first_toleration_that_matches_decides_the_eviction() {
    let (any, short) =
        ("{operator: Exists}", "{key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 60}");
    let with = |first, second| {
        sentence(&format!("tolerations: [{first}, {second}]\ncontainers: [{{name: a}}]"), Story::NodeDies)
    };
    assert!(with(any, short).contains("never evicted"));
    assert!(with(short, any).contains("Ready after **100–121 s**"), "{}", with(short, any));
}

#[test]
fn what_may_happen_is_not_told_as_certain() {
    let static_pod = "kind: Pod\nmetadata: {ownerReferences: [{kind: Node}]}\nspec: {containers: [{name: a}]}";
    assert!(sentence(static_pod, Story::NodeDies).contains("**nothing replaces** a static pod"));
    assert!(
        sentence("name: a\nlifecycle: {preStop: {exec: {command: [drain]}}}", Story::Shutdown).contains("can come")
    );
    let analysis = analyse("startupProbe: {tcpSocket: {port: 1}}\nlivenessProbe: {httpGet: {port: 1}}");
    let figures = Figures::of(subject(&analysis), Fault::Hang);
    let remarks = derivation(subject(&analysis), Fault::Hang, &figures, Figure::KillFromStart).remarks.join(" ");
    assert!(
        remarks.contains("21–62 s") && !remarks.contains("postStart") && !remarks.contains("no latest"),
        "{remarks}"
    );
}

#[test]
fn a_long_grace_period_does_not_squeeze_the_shutdown_into_a_corner() {
    let analysis = analyse("terminationGracePeriodSeconds: 600\nreadinessProbe: {}");
    let length =
        |lean| tell(subject(&analysis), Fault::Hang, &Play { lean, ..Play::of(Story::Shutdown) }).scene.unwrap().to;
    assert!(length(Lean::Typical) < Time::secs(90) && length(Lean::Latest) > Time::secs(600));
}

#[test]
fn no_example_has_an_error() {
    for example in examples::all() {
        assert!(
            analyse(example.text).findings.iter().all(|finding| finding.severity < Severity::Error),
            "{}",
            example.name
        );
    }
}

#[test]
fn starts() {
    assert_eq!(
        example("slow-starter", |_| {}, None).sentence,
        "A boot of 45 s **never** survives: a probe kills it after **20–30 s**, again and again."
    );
    let cured = example("slow-starter-cured", |_| {}, None);
    assert_eq!(cured.sentence, "A boot of 45 s **always** survives. The pod is Ready **45–50 s** after its creation.");
    assert!(cured.notes[0].contains("`initialDelaySeconds: 70` to allow the same 90 s boot"));
    let chain = example("init-chain", |given| given.set("app", Fact::Pull, Some(Time::secs(3))), None);
    assert_eq!(chain.sentence, "The pod is Ready **31–36 s** after its creation.");
    assert_eq!(labels(&chain, "Pod")[..5], ["Init:0/2", "Init:1/2", "PodInitializing", "not Ready", "Ready"]);
    assert_eq!(labels(&example("init-fails", |_| {}, None), "Pod"), ["Init:0/1", "Init:CrashLoopBackOff"]);
}

#[test]
fn a_failing_init_container_is_retried_unless_the_policy_is_never() {
    for (policy, runs) in [("Always", 5), ("OnFailure", 5), ("Never", 1)] {
        let mut given = Assumptions::default();
        given.set("init", Fact::CrashAfter, Some(Time::secs(5)));
        let analysis = Analysis::of(
            &[&format!("{{restartPolicy: {policy}, initContainers: [{{name: init}}], containers: [{{name: app}}]}}")],
            given,
        );
        let telling = tell(subject(&analysis), Fault::Error, &Play::of(Story::Starts));
        assert_eq!(labels(&telling, "init").iter().filter(|&label| label == "fails").count(), runs, "{policy}");
    }
}

#[test]
fn stalls_crash_loops_shutdowns_and_rollouts() {
    let worked = |change: fn(&mut Assumptions), play| example("worked-example", change, Some(play));
    assert_eq!(
        worked(|_| {}, Play::of(Story::Stalls)).sentence,
        "A stall longer than **10 s** can mark it NotReady; **25 s** always does. One longer than **20 s** can restart it; **35 s** always does."
    );
    assert_eq!(
        worked(|_| {}, Play::of(Story::CrashLoop)).ranges[0].value,
        "0, 10–26 s, 20–36 s, 40–56 s, 80–96 s, 160–176 s, 300–316 s, 300–316 s"
    );
    assert!(
        worked(|given| given.back_off_cap = Some(Time::secs(15)), Play::of(Story::CrashLoop)).ranges[0]
            .value
            .starts_with("0, 10–26 s, 15–31 s, 15–31 s")
    );
    let killed = Play { ending: Some(Ending::ProbeKill), ..Play::of(Story::CrashLoop) };
    assert!(
        worked(|given| given.set("", Fact::Stop, Some(Time::ZERO)), killed).ranges[0]
            .value
            .starts_with("0, 0, 0, 0, 0, 80–96 s")
    );
    let shutdown = example("rollout", |given| given.lag = Some(Time::secs(9)), Some(Play::of(Story::Shutdown)));
    assert_eq!(
        shutdown.sentence,
        "If the pod is deleted and the load balancer lags by 9 s, connections are refused for **4 s**."
    );
    assert_eq!(
        example("rollout", |_| {}, None).sentence,
        "A rollout takes **30–44 s**. At its lowest point, **5 of 6** replicas are Ready."
    );
}

#[test]
fn a_slow_start_runs_into_the_progress_deadline() {
    let verdict = |delay: u32| {
        let analysis = analyse(&format!(
            "kind: Deployment\nspec: {{template: {{spec: {{containers: [{{readinessProbe: {{initialDelaySeconds: {delay}}}}}]}}}}}}"
        ));
        tell(subject(&analysis), Fault::Error, &Play::of(Story::Rollout)).cards.pop().unwrap().value
    };
    assert_eq!([589, 595, 601].map(verdict), ["met", "may be missed", "missed"]);
}

fn assert_every_chart_is_small(analysis: &Analysis, fault: Fault) {
    for (story, lean) in Story::ALL.into_iter().flat_map(|story| Lean::ALL.map(|lean| (story, lean))) {
        for ending in [Ending::Exit, Ending::ProbeKill].into_iter().take(if story == Story::CrashLoop { 2 } else { 1 })
        {
            let telling = tell(subject(analysis), fault, &Play { lean, ending: Some(ending), ..Play::of(story) });
            assert!(!telling.sentence.is_empty());
            let Some(scene) = telling.scene else { continue };
            let whole = View::fitting(&scene);
            for view in [whole, whole.zoomed(0.01, scene.origin, Time::ZERO, whole)] {
                let chart = draw(&scene, view, 900, Theme::Light, &[]);
                assert!(
                    chart.marks.len() < 1500 && chart.svg.len() < 400_000,
                    "{story:?}: {} marks",
                    chart.marks.len()
                );
                assert!(!chart.svg.contains("NaN"));
            }
        }
    }
}

#[test]
fn the_largest_numbers_cost_no_more_than_the_picture() {
    for [delay, period, timeout, count] in [
        [0, 2, 1, 10_000],
        [0, i32::MAX, 1, 3],
        [i32::MAX; 4],
        [i32::MAX, 1, 1, i32::MAX],
        [0, 1, i32::MAX, 3],
        [0, i32::MAX, i32::MAX - 1, 9999],
    ] {
        let fields = format!(
            "initialDelaySeconds: {delay}, periodSeconds: {period}, timeoutSeconds: {timeout}, failureThreshold: {count}"
        );
        for liveness in [fields.as_str(), ""] {
            let containers = format!(
                "[{{startupProbe: {{{fields}}}, livenessProbe: {{{liveness}}}, readinessProbe: {{{fields}, successThreshold: {count}}}}}]"
            );
            let text = format!(
                "kind: Deployment\nspec: {{replicas: {count}, strategy: {{rollingUpdate: {{maxSurge: 1, maxUnavailable: 0}}}}, template: {{spec: {{terminationGracePeriodSeconds: {}, containers: {containers}}}}}}}",
                i64::MAX
            );
            for version in ["1.25", "1.34"] {
                assert_every_chart_is_small(
                    &Analysis::of(
                        &[&text],
                        Assumptions { version: version.parse().unwrap(), ..Assumptions::default() },
                    ),
                    Fault::Hang,
                );
            }
        }
    }
}

#[test]
fn names_stay_text_in_the_picture() {
    let analysis = analyse(r#"containers: [{name: "<a>&\x01", livenessProbe: {}}, {name: b}]"#);
    let scene = tell(subject(&analysis), Fault::Hang, &Play::of(Story::Starts)).scene.unwrap();
    assert!(draw(&scene, View::fitting(&scene), 900, Theme::Dark, &[]).svg.contains("&lt;a&gt;&amp;\u{fffd}"));
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn every_story_can_be_told_of_any_container(case in case()) {
        assert_every_chart_is_small(&case.analyse(), case.fault);
    }
}
