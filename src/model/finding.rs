use super::{Fix, RuleName, Span, Time, redact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A matter of taste.
    Note,
    /// Likely harm, or text that was not understood.
    Warning,
    /// Kubernetes would refuse it.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: RuleName,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// The workload that it concerns, by position; none for the text as a whole.
    pub workload: Option<usize>,
    /// Likewise, within that workload.
    pub container: Option<usize>,
    /// Ways to end it, the best first. None is offered before it has been tried.
    pub candidates: Vec<Fix>,
    /// The budget's figure or the field, where a rule finds several things in one container.
    pub topic: Option<String>,
    /// The time that breaks a budget.
    pub reach: Time,
}

impl Finding {
    pub fn new(rule: RuleName, severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            span,
            message: message.into(),
            workload: None,
            container: None,
            candidates: Vec::new(),
            topic: None,
            reach: Time::ZERO,
        }
    }
}

/// The user's words as code in a message. A backtick among them would end the span.
pub fn as_code(text: &str) -> String {
    format!("`{}`", redact::text(text).replace('`', "'"))
}

/// The same, short whatever was pasted.
pub fn quoted(text: &str) -> String {
    let text = redact::text(text);
    let shown: String = text.chars().take(60).collect();
    as_code(&format!("{shown}{}", if shown.len() < text.len() { "…" } else { "" }))
}
