//! All that the user has set on the page.

use crate::advice::solver::Targets;
use crate::analysis::Pick;
use crate::report::scenarios::ScenarioOptions;
use crate::timing::{Assumptions, Fault};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub text: String,
    /// The pinned text of a comparison.
    pub before: Option<String>,
    /// What was said of the sender's text, where `text` is only its essentials.
    pub caveats: Vec<String>,
    /// Later documents of the text lie over earlier ones.
    pub merges: bool,
    pub pick: Option<Pick>,
    pub given: Assumptions,
    pub platform: Option<String>,
    pub fault: Fault,
    pub options: ScenarioOptions,
    pub targets: Targets,
}
