//! Later texts over earlier ones.

use super::outline;
use crate::analysis::Analysis;
use crate::input::Reader;
use crate::model::{Field, ProbeKind};

const BASE: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  selector: {}\n  template:\n    spec:\n      containers:\n      - {name: a, image: a, livenessProbe: &probe {httpGet: {port: 1}, periodSeconds: 7}}\n      - {name: b, image: b, livenessProbe: *probe}\n";

fn merged(texts: &[&str]) -> Analysis {
    Analysis::new(Reader::default().merging(true).read(texts).into(), Default::default(), &Default::default())
}

#[test]
fn a_strategic_merge_matches_containers_by_name_and_each_value_keeps_its_place() {
    let patch = |containers| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec: {{template: {{spec: {{containers: [{containers}]}}}}}}"
        )
    };
    let analysis = merged(&[BASE, &patch("{name: b, livenessProbe: {failureThreshold: 6}}")]);
    assert_eq!(outline(&analysis), ["Deployment web a l=0/7/1/3/1", "Deployment web b l=0/7/1/6/1"]);
    let probe = analysis.workloads()[0].containers[1].probe(ProbeKind::Liveness).unwrap();
    let place = |field| (probe.span_of(field).file, analysis.reading.line(probe.span_of(field)));
    assert_eq!([Field::Period, Field::Failures].map(place), [(0, 9), (1, 4)]);
    assert_eq!(
        outline(&merged(&[BASE, &patch("{name: a, $patch: delete}, {name: b, livenessProbe: null}")])),
        ["Deployment web b"]
    );
}

#[test]
fn a_json_patch_changes_its_base_or_says_why_not() {
    let operation = |verb, path| format!("- {{op: {verb}, path: /spec/template/spec/containers/{path}, value: 20}}\n");
    let analysis = merged(&[
        BASE,
        &(operation("replace", "0/livenessProbe/periodSeconds")
            + &operation("remove", "1")
            + &operation("replace", "0/readinessProbe")),
    ]);
    assert_eq!(
        (outline(&analysis), super::problems(&analysis)),
        (vec!["Deployment web a l=0/20/1/3/1".to_owned()], vec!["3:partial-patch".to_owned()])
    );
}

#[test]
fn later_values_can_switch_on_what_earlier_ones_hold() {
    let values = "replicaCount: 1\nlivenessProbe: {enabled: false, periodSeconds: 7}\nreadinessProbe: {enabled: true, periodSeconds: 3}";
    assert_eq!(
        outline(&merged(&[values, "livenessProbe: {enabled: true}\nreadinessProbe: {enabled: false}"])),
        ["l=0/7/1/3/1"]
    );
}
