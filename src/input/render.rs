//! Values → text, in the style of their surroundings.

use serde_yaml::Value;

use crate::input::tree::Node;
use crate::input::yaml::Scalar;

/// A node's data, aliases and merges resolved.
pub fn value_of(node: &Node) -> Value {
    match Scalar::of(node) {
        Some(Scalar::Null) => Value::Null,
        Some(Scalar::Bool(value)) => value.into(),
        Some(Scalar::Integer(value)) => value.into(),
        Some(Scalar::Float(value)) => value.into(),
        Some(Scalar::Text(text)) => text.into(),
        None if node.is_list() => node.items().iter().map(value_of).collect(),
        None => Value::Mapping(
            node.entries()
                .into_iter()
                .map(|(key, value)| (key.text().unwrap_or_default().into(), value_of(value)))
                .collect(),
        ),
    }
}

/// serde_yaml would leave `yes` and `1_000` bare, which kubectl does not read as strings.
pub fn string(text: &str, is_json: bool) -> String {
    let is_safe = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
        && Scalar::of_plain(text) == Scalar::Text(text);
    if is_safe && !is_json { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

pub fn flow(value: &Value, is_json: bool) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => string(text, is_json),
        Value::Sequence(items) => format!("[{}]", joined(items.iter().map(|item| flow(item, is_json)).collect())),
        Value::Mapping(entries) => format!(
            "{{{}}}",
            joined(
                entries
                    .iter()
                    .map(|(key, value)| format!("{}: {}", flow(key, is_json), flow(value, is_json)))
                    .collect()
            )
        ),
        Value::Number(number) => number.to_string(),
        Value::Bool(value) => value.to_string(),
        Value::Null | Value::Tagged(_) => "null".to_owned(),
    }
}

/// The lines of `key: value`, with mappings as blocks that are indented by `step`.
pub fn block(key: &str, value: &Value, step: &str) -> Vec<String> {
    let head = format!("{}:", string(key, false));
    match value.as_mapping().filter(|entries| !entries.is_empty()) {
        Some(entries) => {
            let inner = entries
                .iter()
                .flat_map(|(key, value)| block(key.as_str().unwrap_or_default(), value, step))
                .map(|line| format!("{step}{line}"));
            std::iter::once(head).chain(inner).collect()
        }
        None => vec![format!("{head} {}", flow(value, false))],
    }
}
