//! The `probetime` command.

mod arguments;
mod files;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use crate::advice::Team;
use crate::advice::rules::{self, Rule};
use crate::analysis::Analysis;
use crate::input::Reader;
use crate::model::{RuleName, Severity};
use crate::report::comparison::{self, Pair};
use crate::report::markdown::Markdown;
use crate::report::scenarios::{self, Scenario, ScenarioOptions};
use crate::report::text::Terminal;
use crate::report::{json, sarif, words};
use crate::timing::Subject;
use arguments::{Arguments, Format};

const FOUND_PROBLEMS: u8 = 1;
const CANNOT_ANSWER: u8 = 2;

pub fn run() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    answer(&Arguments::parse(), &mut out).unwrap_or_else(|causes| refuse(&causes))
}

fn finish(out: &mut impl Write, written: io::Result<()>) -> Result<(), String> {
    match written.and_then(|()| out.flush()) {
        // Whoever closed the pipe has read enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the report: {error}")),
        _ => Ok(()),
    }
}

fn refuse(causes: &str) -> ExitCode {
    for cause in causes.lines() {
        _ = writeln!(io::stderr(), "probetime: {}", words::printable(cause));
    }
    ExitCode::from(CANNOT_ANSWER)
}

/// One side of a comparison, or the only one.
struct Input {
    files: Vec<String>,
    texts: Vec<String>,
}

impl Input {
    fn read(paths: &[PathBuf]) -> Result<Self, String> {
        let (files, texts) = files::read_all(paths)?.into_iter().unzip();
        Ok(Self { files, texts })
    }

    fn analyse(&self, reader: Reader, arguments: &Arguments, team: &Team) -> Analysis {
        let reading = reader.merging(arguments.merge).read(&self.texts.iter().map(String::as_str).collect::<Vec<_>>());
        Analysis::new(Arc::new(reading), arguments.assumptions(&team.given), &team.standards)
    }

    fn terminal<'a>(&'a self, analysis: &'a Analysis, arguments: &Arguments) -> Terminal<'a> {
        Terminal {
            analysis,
            files: &self.files,
            fault: arguments.fault,
            scenario: arguments.scenario,
            bound: arguments.run,
            lists_notes: arguments.notes,
            tells_all: arguments.tells_all(),
            colour: false,
        }
    }

    /// Why this input gives no answer.
    fn refusal(&self, analysis: &Analysis, arguments: &Arguments) -> String {
        let mut causes: Vec<_> =
            analysis.findings.iter().map(|finding| self.terminal(analysis, arguments).finding(finding)).collect();
        if !analysis.reading.is_broken {
            let skipped = words::skipped(&analysis.reading).map_or(
                if self.texts.iter().all(|text| text.trim().is_empty()) {
                    "the input is empty"
                } else {
                    "it has only commands, comments or output of another kind"
                }
                .to_owned(),
                |skipped| format!("skipped {skipped}"),
            );
            causes.push(format!("found no manifest, probe or kubectl output: {skipped}"));
        }
        causes.join("\n")
    }
}

fn team(arguments: &Arguments) -> Result<Team, String> {
    let mut team = Team::default();
    if let Some(path) = &arguments.config {
        team = Team::read(&files::read_one(path)?);
        // A gate that quietly drops a budget would pass what it should stop.
        if !team.mistakes.is_empty() {
            return Err(team.mistakes.iter().map(|mistake| format!("{}: {mistake}\n", path.display())).collect());
        }
    }
    if let Some(name) = &arguments.platform {
        team.standards.platform = Some(team.profile(name)?);
    }
    Ok(team)
}

fn answer(arguments: &Arguments, out: &mut impl Write) -> Result<ExitCode, String> {
    if let Some(Rule { name, why, bad, good, options, .. }) =
        rules::ALL.iter().find(|rule| Some(rule.name.name()) == arguments.explain.as_deref())
    {
        let written = writeln!(out, "{name}\n\n{why}\n\n# Bad {options}\n{bad}\n\n# Good\n{good}");
        return finish(out, written).map(|()| ExitCode::SUCCESS);
    }
    let (team, input) = (team(arguments)?, Input::read(&arguments.inputs)?);
    let analysis = input.analyse(Reader::default(), arguments, &team);
    if analysis.is_empty() {
        return Err(input.refusal(&analysis, arguments));
    }
    check_names(arguments, &analysis)?;
    let before = match &arguments.before {
        Some(path) => {
            let earlier = Input::read(std::slice::from_ref(path))?;
            let before = earlier.analyse(Reader::default(), arguments, &team);
            if before.is_empty() || before.reading.is_broken {
                return Err(earlier.refusal(&before, arguments));
            }
            Some(before)
        }
        None => analysis
            .reading
            .is_diff()
            .then(|| input.analyse(Reader::of_old_side(), arguments, &team))
            .filter(|before| !before.workloads().is_empty()),
    };
    report(arguments, &input, &analysis, before.as_ref(), out)?;
    let fails = analysis
        .findings
        .iter()
        .any(|finding| arguments.fail_on.is_reached_by(finding.severity) || finding.rule == RuleName::BudgetExceeded);
    Ok(ExitCode::from(if fails { FOUND_PROBLEMS } else { 0 }))
}

fn report(
    arguments: &Arguments,
    input: &Input,
    analysis: &Analysis,
    before: Option<&Analysis>,
    out: &mut impl Write,
) -> Result<(), String> {
    let is_chosen =
        |subject: &Subject<'_>| arguments.container.is_none() || subject.container().name == arguments.container;
    let mut chosen = analysis.subjects().filter(|(_, subject)| is_chosen(subject));
    let pairs = before.map(|before| {
        comparison::pairs(before, analysis).into_iter().filter(|pair| is_chosen(&pair.either())).collect::<Vec<_>>()
    });
    let mut terminal = input.terminal(analysis, arguments);
    let text = match arguments.format {
        Format::Text => {
            terminal.colour =
                io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
            pairs.map_or_else(|| terminal.report(chosen), |pairs| terminal.comparison(&pairs))
        }
        Format::Markdown => {
            let chosen: Vec<_> = chosen.collect();
            let tell = |&(pick, subject): &(_, Subject<'_>)| {
                let scenario = arguments.scenario.filter(|scenario| scenario.applies_to(subject))?;
                let options = ScenarioOptions { bound: arguments.run, ..ScenarioOptions::of(scenario) };
                Some((pick, scenarios::tell_in_full(analysis, subject, arguments.fault, &options)))
            };
            let scenarios = &chosen.iter().filter_map(tell).collect::<Vec<_>>();
            let markdown = Markdown {
                analysis,
                files: &input.files,
                fault: arguments.fault,
                tells_all: arguments.tells_all(),
                scenarios,
            };

            pairs.map_or_else(
                || markdown.report(chosen.into_iter(), |_| true),
                |pairs| markdown.comparison(&pairs, |_| true),
            )
        }
        Format::Json => {
            let comparison = pairs.map(|pairs| pairs.into_iter().map(json::comparison).collect());
            let compared = json::Compared {
                report: json::report(analysis, &input.files)
                    .simulating(arguments.scenario.and_then(Scenario::story), arguments.fault),
                comparison,
            };
            let written = serde_json::to_writer_pretty(&mut *out, &compared)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out));
            return finish(out, written);
        }
        Format::Sarif => format!("{:#}\n", sarif::report(analysis, &input.files, arguments.fault)),
        Format::Svg => {
            let first =
                analysis.first_pick().filter(|_| arguments.container.is_none()).and_then(|pick| analysis.subject(pick));
            let changed = pairs
                .and_then(|pairs| pairs.iter().copied().find(|pair| pair.has_changed()).or(pairs.first().copied()));
            let svg = picture(
                analysis,
                changed
                    .or(first.or_else(|| chosen.next().map(|(_, subject)| subject)).map(Pair::Added))
                    .ok_or("there is no container to draw")?,
                arguments,
            )?;
            for finding in analysis.findings.iter().filter(|finding| finding.severity > Severity::Note) {
                _ = writeln!(io::stderr(), "{}", terminal.finding(finding));
            }
            svg
        }
    };
    let written = out.write_all(text.as_bytes());
    finish(out, written)
}

/// A misspelt name would silently leave its assumption out.
fn check_names(arguments: &Arguments, analysis: &Analysis) -> Result<(), String> {
    let exists = |name: &str| {
        analysis
            .workloads()
            .iter()
            .flat_map(|pod| &pod.containers)
            .any(|container| container.name.as_deref() == Some(name))
    };
    let mut names = analysis.given.facts.keys().chain(&arguments.container);
    names
        .find(|name| !name.is_empty() && !exists(name))
        .map_or(Ok(()), |name| Err(format!("no container in the input is named `{name}`")))
}

fn picture(analysis: &Analysis, pair: Pair<'_>, arguments: &Arguments) -> Result<String, String> {
    let subject = pair.either();
    let options =
        ScenarioOptions { bound: arguments.run, ..ScenarioOptions::of(arguments.scenario.unwrap_or_default()) };
    if arguments.scenario.is_some_and(|scenario| !scenario.applies_to(subject)) {
        return Err(format!("the {} scenario does not apply to this container", options.scenario.name()));
    }
    let before = if let Pair::Both { before, .. } = pair { Some(before) } else { None };
    let forecast = scenarios::forecast(subject, arguments.fault, options.scenario);
    let result = scenarios::tell_in(analysis, subject, before, arguments.fault, &options, forecast.as_ref());
    Ok(result.picture(subject).ok_or_else(|| words::plain(&result.sentence))?.svg)
}
