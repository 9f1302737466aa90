//! No link or export repeats a secret, and a link still tells what is wrong.

use proptest::prelude::*;
use serde_json::json;

use super::random::seeded;
use super::{analyse, pod, subject};
use crate::analysis::Analysis;
use crate::model::{Fact, Time};
use crate::report::markdown::Markdown;
use crate::report::scenarios::{self, Scenario, ScenarioOptions};
use crate::report::{json, sarif};
use crate::share::{View, shortened};
use crate::timing::Fault;

fn shared(text: &str) -> View {
    shortened(View { text: text.to_owned(), ..View::default() }, &analyse(text), None, None)
}

fn exports(analysis: &Analysis) -> Vec<String> {
    let (files, fault) = (&[], Fault::Hang);
    let markdown = Markdown { analysis, files, fault, tells_all: true, scenarios: &[], caveats: &[] };
    let picture = |scenario| {
        scenarios::tell_in_full(analysis, subject(analysis), fault, &ScenarioOptions::of(scenario))
            .picture(subject(analysis))
    };
    // A fix is YAML or a patch to apply, so it keeps the probe whole.
    let mut report = json!(json::report(analysis, files));
    report["workloads"][0]["diagnosis"]["fix"].take();
    let markdown = markdown.report(analysis.subjects(), |_| true);
    let markdown = markdown.lines().filter(|line| !line.starts_with("    ")).collect();
    let pictures = [Scenario::Breaks, Scenario::LastRun].into_iter().filter_map(picture).map(|chart| chart.svg);
    pictures.chain([markdown, report.to_string(), sarif::report(analysis, files, fault, &[]).to_string()]).collect()
}

/// Each `§` stands for the secret.
const PATHS: [&str; 7] = [
    "/ready?token=§",
    "/ready#§",
    "/ready;session=§",
    "//user:§@host/ready",
    "http://user:§@host/ready",
    "https://§@host/db",
    "§:§@host/readyz",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_planted_secret_reaches_no_link_and_no_export(path in prop::sample::select(&PATHS), tail in "[a-z0-9=&%+@:._-]{0,200}", is_observed: bool) {
        let secret = format!("S3CR{tail}S3CR");
        let path = path.replace('§', &secret);
        let check = json!({"httpGet": {"path": path, "port": 80, "host": secret, "httpHeaders": [{"name": "A", "value": secret}]}});
        let command = json!({"exec": {"command": ["curl", "-u", secret]}});
        let container = json!({
            "name": "app", "image": secret, "args": [secret], "env": [{"name": "A", "value": secret}],
            "livenessProbe": check, "readinessProbe": check, "startupProbe": command, "lifecycle": {"preStop": command},
        });
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "annotations": {"a": secret}}, "spec": {"containers": [container]}});
        let events = format!(
            "\n---\n90s Warning Unhealthy pod/web Startup probe failed: command \"curl -u {secret}\" timed out\n\
             20s Warning Unhealthy pod/web Liveness probe failed: Get \"http://10.0.0.1:80/{}\": context deadline exceeded\n\
             19s Normal Killing pod/web Container app failed liveness probe, will be restarted\n",
            path.trim_start_matches('/')
        );
        let text = format!("{pod}{}", if is_observed { &events } else { "" });
        let analysis = analyse(&text);
        prop_assert_eq!(analysis.diagnosis(0).is_some(), is_observed);
        for output in exports(&analysis).into_iter().chain([format!("{:?}", shared(&text))]) {
            prop_assert!(!output.contains("S3CR"), "{}", output);
        }
    }
}

#[test]
fn a_link_carries_what_its_shortened_text_cannot_show() {
    assert_eq!(shared(&pod("a")).caveats, [""; 0]);
    let view = shared(&format!("{}---\nkind: Pod\nspec: [\n", pod("a").replace("periodSeconds", "periodSecond")));
    let caveats = view.caveats.join("\n");
    assert!(caveats.contains("`periodSecond`") && caveats.contains("**Error**"), "{caveats}");
    assert_eq!(View::decode(&view.encode().replace('=', "%3D").replace('_', "%5f")), Some(Ok(view)));
}

#[test]
fn a_link_keeps_what_annotations_assume_and_ignore() {
    let annotations = "annotations: {assume.probetime/boot: '99', ignore.probetime/slow-boot-killed: PRIVATE}";
    let view = shared(&pod(&format!("a, {annotations}")));
    let opened = Analysis::of(&[&view.text], view.given);
    assert_eq!((subject(&opened).told(Fact::Boot), opened.ignored.len()), (Some(Time::secs(99)), 1));
    assert!(!view.text.contains("PRIVATE"));
}

#[test]
fn a_long_event_is_redacted_before_it_is_shortened() {
    for length in (0..100).step_by(10) {
        let address = format!("http://10.0.0.1:80/ready?padding={}&token=S3CR", "x".repeat(length));
        let analysis = analyse(&format!(
            "9s Warning Unhealthy pod/web Liveness probe failed: Get \"{address}\": context deadline exceeded"
        ));
        let all = exports(&analysis).concat();
        assert!(all.contains("deadline exceeded") && !all.contains("S3CR"), "{all}");
    }
}
