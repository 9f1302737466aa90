//! The `probetime` command.

mod arguments;
mod files;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::analysis::Analysis;
use crate::report::chart::{self, Theme, View};
use crate::report::stories::{self, Play};
use crate::report::text::Terminal;
use crate::report::{json, words};
use crate::timing::Subject;
use arguments::{Arguments, Format};

const FOUND_PROBLEMS: u8 = 1;
const CANNOT_ANSWER: u8 = 2;

pub fn run() -> ExitCode {
    let (report, status) = match answer(&Arguments::parse()) {
        Ok(answer) => answer,
        Err(causes) => return refuse(&causes),
    };
    match io::stdout().lock().write_all(report.as_bytes()) {
        // Whoever closed the pipe has read enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => refuse(&format!("cannot write the report: {error}")),
        _ => status,
    }
}

fn refuse(causes: &str) -> ExitCode {
    for cause in causes.lines() {
        _ = writeln!(io::stderr(), "probetime: {}", words::printable(cause));
    }
    ExitCode::from(CANNOT_ANSWER)
}

fn answer(arguments: &Arguments) -> Result<(String, ExitCode), String> {
    let (files, texts): (Vec<_>, Vec<_>) = files::read_all(&arguments.inputs)?.into_iter().unzip();
    let analysis = Analysis::of(&texts.iter().map(String::as_str).collect::<Vec<_>>(), arguments.assumptions());
    let mut terminal =
        Terminal { analysis: &analysis, files: &files, fault: arguments.fault, story: arguments.story, colour: false };
    if analysis.is_empty() {
        let mut causes: Vec<_> = analysis.findings.iter().map(|finding| terminal.finding(finding)).collect();
        if !analysis.reading.is_broken {
            let skipped = words::skipped(&analysis.reading)
                .map_or("the input is empty".to_owned(), |skipped| format!("skipped {skipped}"));
            causes.push(format!("found no manifest, probe or `kubectl describe` output: {skipped}"));
        }
        return Err(causes.join("\n"));
    }
    check_names(arguments, &analysis)?;
    let is_chosen =
        |subject: &Subject<'_>| arguments.container.is_none() || subject.container().name == arguments.container;
    let mut chosen = analysis.subjects().map(|(_, subject)| subject).filter(is_chosen);
    let report = match arguments.format {
        Format::Text => {
            terminal.colour =
                io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
            terminal.report(chosen)
        }
        Format::Json => format!("{:#}\n", json::report(&analysis, &files)),
        Format::Svg => {
            let first =
                analysis.first_pick().filter(|_| arguments.container.is_none()).and_then(|pick| analysis.subject(pick));
            let svg = picture(first.or_else(|| chosen.next()).ok_or("there is no container to draw")?, arguments)?;
            for finding in &analysis.findings {
                _ = writeln!(io::stderr(), "{}", terminal.finding(finding));
            }
            svg
        }
    };
    let fails = analysis.findings.iter().any(|finding| arguments.fail_on.is_reached_by(finding.severity));
    Ok((report, ExitCode::from(if fails { FOUND_PROBLEMS } else { 0 })))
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

fn picture(subject: Subject<'_>, arguments: &Arguments) -> Result<String, String> {
    let play = Play { lean: arguments.run, ..Play::of(arguments.story.unwrap_or_default()) };
    if arguments.story.is_some_and(|story| !story.applies_to(subject)) {
        return Err(format!("this container has no {} story", play.story.name()));
    }
    let telling = stories::tell(subject, arguments.fault, &play);
    let scene = telling.scene.ok_or_else(|| telling.sentence.replace("**", ""))?;
    Ok(chart::draw(&scene, View::fitting(&scene), 960, Theme::Light).svg)
}
