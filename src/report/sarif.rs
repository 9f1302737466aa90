//! The findings as SARIF 2.1.0, for code-scanning tools.

use serde_json::{Value, json};

use super::words::{self, printable};
use crate::advice::rules;
use crate::analysis::Analysis;
use crate::model::Finding;
use crate::timing::Fault;

pub fn report(analysis: &Analysis, files: &[String], fault: Fault) -> Value {
    let standing = analysis.findings.iter().map(|finding| (finding, None));
    let all: Vec<_> =
        standing.chain(analysis.ignored.iter().map(|(finding, reason)| (finding, Some(reason)))).collect();
    let mut names: Vec<_> = all.iter().map(|(finding, _)| finding.rule.name()).collect();
    names.sort();
    names.dedup();
    let rule = |name: &&str| {
        let mut rule = json!({"id": name, "shortDescription": {"text": name.replace('-', " ")}});
        if let Some(known) = rules::ALL.iter().find(|known| known.name.name() == *name) {
            rule["fullDescription"] = json!({"text": known.why});
        }
        rule
    };
    let result = |&(finding, reason): &(&Finding, Option<&String>)| {
        let text = std::iter::once(finding.message.clone())
            .chain(words::fix(analysis, finding, fault))
            .collect::<Vec<_>>()
            .join(" ");
        let mut result = json!({
            "ruleId": finding.rule.name(),
            "ruleIndex": names.binary_search(&finding.rule.name()).ok(),
            "level": finding.severity.name(),
            "message": {"text": message(&text)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(files.get(finding.span.file as usize).map_or("", String::as_str))},
                "region": {"startLine": analysis.reading.line(finding.span)},
            }}],
        });
        if let Some(reason) = reason {
            result["suppressions"] = json!([{"kind": "inSource", "justification": reason}]);
        }
        result
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "probetime", "version": env!("CARGO_PKG_VERSION"), "rules": names.iter().map(rule).collect::<Value>()}},
            "results": all.iter().map(result).collect::<Value>(),
        }],
    })
}

/// In SARIF's plain text, square brackets make links and braces make placeholders.
fn message(text: &str) -> String {
    printable(&words::plain(text)).replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.trim_start_matches("./").bytes().map(encode).collect::<String>()
}
