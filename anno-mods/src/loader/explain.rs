//! Turns the reader's problems into diagnostics, each with the line that caused it.

use std::sync::Arc;

use anno_core::{Loaded, Options, Problem, ProblemKind, Reflect, Report, Segment, UnknownKeys};
use anno_lua::definitions::source::index;
use anno_lua::mlua::{self, Lua, Table, Value};

use crate::blame::{self, Retest, Trace};
use crate::report::{Diagnostic, Diagnostics};
use crate::run::{Finished, Plan};

/// Reading all the data again is slow, so only this many problems get that in the search for their cause.
const MOST_FULL_RETESTS: usize = 10;

/// Reads a root as the game's type, and keeps only the report. Nothing else here need be generic.
#[derive(Clone, Copy)]
pub(super) struct Reading(fn(&Lua, &Table, &Options) -> Report);

fn options(plan: &Plan) -> Options {
    // Passing over a whole kind would lose too much for a warning.
    plan.config.read_options.clone().unknown_keys(UnknownKeys::Warn).deny_unknown_at_root().link(true)
}

fn read<T: Reflect>(lua: &Lua, root: &Table, options: &Options) -> Result<Loaded<T>, Report> {
    anno_lua::from_value_with(lua, &Value::Table(root.clone()), options)
}

impl Reading {
    pub(super) fn new<T: Reflect>() -> Self {
        Self(|lua, root, options| read::<T>(lua, root, options).map_or_else(|it| it, |it| it.warnings))
    }

    pub(super) fn of<T: Reflect>(finished: &Finished) -> Result<Loaded<T>, Report> {
        read(&finished.lua, &finished.root, &options(finished.plan()))
    }
}

/// All that there is to say of a run whose scripts ended, gave `warnings` and held `memory` bytes.
pub(super) fn explain(
    plan: &Arc<Plan>,
    reading: Reading,
    report: Report,
    warnings: Vec<Diagnostic>,
    memory: usize,
) -> Diagnostics {
    let mut list: Vec<_> = report.problems().iter().map(|problem| describe(plan, problem)).collect();
    let kept_warnings = report.problems().iter().filter(|problem| problem.is_warning()).count();
    let unlisted =
        (report.error_count() - (list.len() - kept_warnings), report.warning_count() - kept_warnings);

    let config = &plan.config;
    let is_past_a_limit = report.problems().iter().any(|problem| problem.kind() == ProblemKind::Limit);
    let why_no_lines = if list.is_empty() {
        None
    } else if is_past_a_limit && memory > config.memory_limit / 4 {
        // A replay of so much data would take many times the load, to blame whichever value came last.
        Some("the data is so large".into())
    } else if report.error_count() == 0 && !config.locate_warnings && !config.deny_warnings {
        Some("only `check` looks for the lines of warnings".into())
    } else {
        locate_all(plan, reading, report).map(|located| list = located).err()
    };
    list.extend(warnings.into_iter().chain(plan.set.warnings.iter().cloned()));
    let mut diagnostics = Diagnostics::new(list).and_unlisted(unlisted.0, unlisted.1);
    diagnostics.remark = why_no_lines.map(|reason| format!("no lines are shown, because {reason}"));
    if config.deny_warnings {
        diagnostics.deny_warnings();
    }
    diagnostics
}

fn is_unknown_kind(problem: &Problem) -> bool {
    problem.kind() == ProblemKind::UnknownKey && problem.path().segments().len() == 1
}

fn describe(plan: &Plan, problem: &Problem) -> Diagnostic {
    if is_unknown_kind(problem) {
        return Diagnostic::error("unknown kind of prototype")
            .about(problem.path())
            .suggest(problem.suggestion());
    }
    let diagnostic = Diagnostic::from_problem(problem);
    match problem.path().segments().collect::<Vec<_>>()[..] {
        [Segment::Name(kind)] | [Segment::Name(kind), Segment::Index(_)]
            if problem.kind() != ProblemKind::Limit && plan.kinds.iter().any(|known| known.key == kind) =>
        {
            let (root, kind) = (&plan.config.root, index(kind));
            diagnostic
                .help(format!("a prototype is filed under its name: write `{root}{kind}[name] = {{..}}`"))
        }
        _ => diagnostic,
    }
}

/// Describes each problem with the line that caused it, or says why that cannot be done.
fn locate_all(plan: &Arc<Plan>, reading: Reading, report: Report) -> Result<Vec<Diagnostic>, String> {
    let located = blame::replay(plan, move |finished, mut trace| {
        if let Some(script) = trace.unmarked() {
            return Ok(Err(format!(
                "`{script}` is too close to Lua's limits on variables and nesting to be traced"
            )));
        } else if reading.0(&finished.lua, &finished.root, &options(finished.plan())) != report {
            return Ok(Err("the scripts gave another result when they ran again".into()));
        }
        let locate =
            |(number, problem)| locate(finished, &mut trace, reading, problem, number < MOST_FULL_RETESTS);
        report.problems().iter().enumerate().map(locate).collect::<mlua::Result<_>>().map(Ok)
    });
    located.map_err(|failure| format!("running the scripts again failed: {}", failure.message()))?
}

fn locate(
    finished: &Finished,
    trace: &mut Trace<'_>,
    reading: Reading,
    problem: &Problem,
    may_read_all: bool,
) -> mlua::Result<Diagnostic> {
    let (path, diagnostic) = (problem.path(), describe(finished.plan(), problem));
    if is_unknown_kind(problem) {
        return trace.locate_kind(path, diagnostic);
    } else if let Some((name, kinds)) = problem.dangling() {
        let diagnostic = trace.locate(path, &[], diagnostic)?;
        return trace.add_removers(name, kinds, diagnostic);
    }
    let is_wrong = |root: &Table, link: bool| {
        let report =
            reading.0(&finished.lua, root, &options(finished.plan()).link(link).max_problems(10_000));
        report.problems().iter().any(|again| again.path() == path && again.kind() == problem.kind())
    };
    let retests = [
        Retest { is_local: true, is_wrong: &|root| is_wrong(root, false) },
        Retest { is_local: false, is_wrong: &|root| is_wrong(root, true) },
    ];
    trace.locate(path, &retests[..1 + usize::from(may_read_all)], diagnostic)
}
