//! Turns the reader's problems into diagnostics, each with the line that caused it.

use std::cell::Cell;
use std::sync::Arc;

use anno_core::{Options, Path, Problem, ProblemKind, Report, Segment, UnknownKeys, suggest};
use anno_lua::__private::index;
use anno_lua::mlua::{self, Table};

use crate::blame::{self, Retest, Trace};
use crate::report::{Diagnostic, Diagnostics, Findings};
use crate::run::{Finished, KeyOrValue, Plan};

/// How often the search for causes may read all the data again, which is slow.
const MOST_FULL_RETESTS: usize = 30;

/// What is wrong with the data.
#[derive(PartialEq)]
pub(super) struct Verdict {
    pub(super) report: Report,
    pub(super) findings: Findings,
}

/// Reads a root as the game's type and applies the rules. It hides that type, so this file is compiled once.
pub(super) type Judge = Arc<dyn Fn(&Finished, &Table, Options) -> Verdict + Send + Sync>;

pub(super) fn options(plan: &Plan) -> Options {
    plan.config.read_options.clone().unknown_keys(UnknownKeys::Warn).link(true)
}

/// The diagnostics for a verdict, with lines where a replay can find them. The run's Lua state held `used_memory` bytes.
pub(super) fn explain(plan: &Arc<Plan>, judge: Judge, verdict: Verdict, used_memory: usize) -> Diagnostics {
    let Verdict { report, findings } = &verdict;
    let described = report.problems().iter().map(|problem| describe(plan, problem));
    let mut list: Vec<_> = described.chain(findings.kept.iter().cloned()).collect();
    let (errors, warnings) =
        (report.error_count() + findings.errors, report.warning_count() + findings.warnings);

    let config = &plan.config;
    let is_past_a_limit = report.problems().iter().any(|problem| problem.kind() == ProblemKind::Limit);
    let why_no_lines = if list.is_empty() {
        None
    } else if is_past_a_limit && used_memory > config.memory_limit / 4 {
        // A replay of so much data would take many times the load, to blame whichever value came last.
        Some("the data is so large".into())
    } else if errors == 0 && !config.locate_warnings && !config.deny_warnings {
        Some("only `check` looks for the lines of warnings".into())
    } else {
        locate_all(plan, judge, verdict).map(|located| list = located).err()
    };
    let mut diagnostics = Diagnostics::out_of(list, errors, warnings);
    diagnostics.remark = why_no_lines.map(|reason| format!("no lines are shown, because {reason}"));
    diagnostics
}

fn is_unknown_kind(problem: &Problem) -> bool {
    problem.kind() == ProblemKind::UnknownKey && !problem.is_warning() && problem.path().segments().len() == 1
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
            if problem.kind() != ProblemKind::Limit
                && plan.root.kinds.iter().any(|known| known.key == kind) =>
        {
            let (root, kind) = (&plan.config.root, index(kind));
            diagnostic
                .help(format!("a prototype is filed under its name: write `{root}{kind}[name] = {{..}}`"))
        }
        [Segment::Name(_), Segment::Name(_), Segment::Name(key)]
            if problem.kind() == ProblemKind::UnknownKey
                && problem.suggestion().is_none()
                && let Some(content) = &plan.config.content =>
        {
            match suggest(key, content.template_keys()) {
                Some(same) if same == key => diagnostic.help(format!("`{key}` works only in a content file")),
                closest => diagnostic.suggest(closest),
            }
        }
        _ => diagnostic,
    }
}

/// Describes each problem with the line that caused it, or says why that cannot be done.
fn locate_all(plan: &Arc<Plan>, judge: Judge, verdict: Verdict) -> Result<Vec<Diagnostic>, String> {
    blame::find_lines(plan, move |finished, trace| {
        if judge(finished, &finished.root, options(finished.plan())) != verdict {
            return Ok(Err("the scripts gave another result when they ran again".into()));
        }
        let mut locator = Locator { finished, trace, judge, full_retests: Cell::new(0) };
        let mut located = Vec::new();
        for problem in verdict.report.problems() {
            located.push(locator.problem(problem)?);
        }
        for finding in &verdict.findings.kept {
            located.push(locator.finding(finding)?);
        }
        Ok(Ok(located))
    })?
}

struct Locator<'a> {
    finished: &'a Finished,
    trace: Trace<'a>,
    judge: Judge,
    full_retests: Cell<usize>,
}

impl Locator<'_> {
    fn problem(&mut self, problem: &Problem) -> mlua::Result<Diagnostic> {
        let (path, diagnostic) = (problem.path(), describe(self.finished.plan(), problem));
        self.trace.part =
            if problem.kind() == ProblemKind::UnknownKey { KeyOrValue::Key } else { KeyOrValue::Value };
        if is_unknown_kind(problem) {
            return self.trace.locate_kind(path, diagnostic);
        } else if let Some((name, kinds)) = problem.dangling() {
            let diagnostic = self.trace.locate(path, &[], diagnostic)?;
            return self.trace.add_removers(name, kinds, diagnostic);
        }
        let is_same = |again: &Problem| again.path() == path && again.kind() == problem.kind();
        self.bisect(path, diagnostic, true, &|verdict| verdict.report.problems().iter().any(is_same))
    }

    fn finding(&mut self, finding: &Diagnostic) -> mlua::Result<Diagnostic> {
        self.trace.part = KeyOrValue::Value;
        let is_same = |again: &Diagnostic| again.path() == finding.path();
        let path = finding.path().cloned().unwrap_or_default();
        self.bisect(&path, finding.clone(), false, &|verdict| verdict.findings.kept.iter().any(is_same))
    }

    /// `shows` says whether a verdict has the problem.
    fn bisect(
        &mut self,
        path: &Path,
        diagnostic: Diagnostic,
        may_be_local: bool,
        shows: &dyn Fn(&Verdict) -> bool,
    ) -> mlua::Result<Diagnostic> {
        let is_wrong = |root: &Table, is_whole: bool| {
            self.full_retests.set(self.full_retests.get() + usize::from(is_whole));
            shows(&(self.judge)(
                self.finished,
                root,
                options(self.finished.plan()).link(is_whole).max_problems(10_000),
            ))
        };
        let retests = [
            Retest { is_local: true, is_wrong: &|root| is_wrong(root, false) },
            Retest { is_local: false, is_wrong: &|root| is_wrong(root, true) },
        ];
        let allowed =
            usize::from(!may_be_local)..1 + usize::from(self.full_retests.get() < MOST_FULL_RETESTS);
        self.trace.locate(path, &retests[allowed], diagnostic)
    }
}
