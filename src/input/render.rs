//! Values → YAML or JSON, in the style of their surroundings.

use serde_json::{Map, Value};

use crate::input::tree::Node;
use crate::input::yaml::Scalar;

/// A mapping that is being put together. What is null or empty is left out, but for a probe,
/// which counts even then.
#[derive(Default)]
pub struct Fields(Map<String, Value>);

pub fn field(key: &str, value: impl Into<Value>) -> Fields {
    Fields::default().with(key, value)
}

pub fn list<T>(items: &[T], write: impl Fn(&T) -> Fields) -> Value {
    let mut list = Vec::new();
    for item in items {
        list.push(write(item).into());
    }
    Value::Array(list)
}

impl Fields {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value.into());
        self
    }

    pub fn set(&mut self, key: &str, value: Value) {
        let is_blank = match &value {
            Value::Null => true,
            Value::Array(items) => items.is_empty(),
            Value::Object(entries) => entries.is_empty() && !key.ends_with("Probe"),
            _ => false,
        };
        if !is_blank {
            self.0.insert(key.to_owned(), value);
        }
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Self::Object(fields.0)
    }
}

/// A node's data, aliases and merges resolved.
pub(super) fn value_of(node: &Node) -> Value {
    match Scalar::of(node) {
        Some(Scalar::Null) => Value::Null,
        Some(Scalar::Bool(value)) => value.into(),
        Some(Scalar::Integer(value)) => value.into(),
        Some(Scalar::Float(value)) => value.into(),
        Some(Scalar::Text(text)) => text.into(),
        None if node.is_list() => node.items().iter().map(value_of).collect(),
        None => {
            let mut entries = Map::new();
            for (key, value) in node.entries() {
                entries.insert(key.text().unwrap_or_default().to_owned(), value_of(value));
            }
            entries.into()
        }
    }
}

/// serde_yaml would leave `yes` and `1_000` bare, which kubectl does not read as strings.
pub(super) fn string(text: &str, is_json: bool) -> String {
    let is_safe = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
        && Scalar::of_plain(text) == Scalar::Text(text);
    if is_safe && !is_json {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            // JSON allows most of these bare, but YAML refuses them or takes them for line breaks.
            '\0'..' ' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)))
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// On one line.
pub fn flow(value: &Value, is_json: bool) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => string(text, is_json),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(|item| flow(item, is_json)).collect())),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", string(key, is_json), flow(value, is_json));
            format!("{{{}}}", joined(entries.iter().map(entry).collect()))
        }
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.to_string(),
            None => number.as_f64().unwrap_or_default().to_string(),
        },
        Value::Bool(value) => value.to_string(),
        Value::Null => "null".to_owned(),
    }
}

/// The lines of `key: value`, with mappings as blocks that are indented by `step`.
pub(super) fn block(key: &str, value: &Value, step: &str) -> Vec<String> {
    let mut inner = Vec::new();
    match value {
        Value::Object(_) => inner = entry_lines(value, step),
        // A dash needs spaces under it, which must not be mixed with tabs.
        Value::Array(items) if step != "\t" && items.iter().any(Value::is_object) => {
            for item in items {
                let lines = entry_lines(item, step);
                inner.push(format!("- {}", lines.first().cloned().unwrap_or_else(|| flow(item, false))));
                inner.extend(lines.iter().skip(1).map(|line| format!("  {line}")));
            }
        }
        _ => {}
    }
    let key = string(key, false);
    let mut lines = vec![if inner.is_empty() { format!("{key}: {}", flow(value, false)) } else { key + ":" }];
    lines.extend(inner.iter().map(|line| format!("{step}{line}")));
    lines
}

/// None for anything but a mapping.
fn entry_lines(value: &Value, step: &str) -> Vec<String> {
    let mut lines = Vec::new();
    if let Value::Object(entries) = value {
        entries.iter().for_each(|(key, value)| lines.append(&mut block(key, value, step)));
    }
    lines
}

pub fn document(fields: Fields) -> String {
    entry_lines(&fields.into(), "  ").join("\n") + "\n"
}
