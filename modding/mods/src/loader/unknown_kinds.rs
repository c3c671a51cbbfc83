//! Makes an unknown kind of prototype an error.
//!
//! The loader reads with unknown keys as warnings. But a key of the root table is a whole kind, and passing
//! over it would lose a mod's work.

use anno_core::{Options, Problem, ProblemKind, Reflect, Report};
use anno_lua::mlua::{self, Lua, Table, Value};

/// `report` is from reading `root` as a `T`. Its warnings about unknown keys of `root` itself become errors.
pub(super) fn with_unknown_kinds_as_errors<T: Reflect>(lua: &Lua, root: &Table, report: Report) -> Report {
    if report.warning_count() == 0 {
        return report;
    }
    let mut unknown = unknown_keys::<T>(lua, root)
        .unwrap_or_else(|error| vec![Problem::new(ProblemKind::Limit, error.to_string())]);
    if unknown.is_empty() {
        return report;
    }
    let (mut warnings, mut errors): (Vec<_>, Vec<_>) =
        report.problems().iter().cloned().partition(Problem::is_warning);
    // The root's validator has seen data that lacks those kinds, so its verdict does not count.
    let from_validator = errors.extract_if(.., |error| error.path().is_empty()).count();
    let error_count = report.error_count() - from_validator + unknown.len();

    let most_listed = warnings.len();
    warnings.retain(|warning| unknown.iter().all(|kind| kind.path() != warning.path()));
    let warning_count = report.warning_count().saturating_sub(unknown.len()).max(warnings.len());
    unknown.truncate(most_listed);
    errors.append(&mut unknown);
    errors.sort_by(|a, b| a.path().cmp(b.path()));
    Report::from_parts([errors, warnings].concat(), error_count, warning_count)
}

/// An error for each key of `root` that `T` lacks. The first report may list too few warnings to show them all, so
/// this reads a table that has the same keys and no content.
fn unknown_keys<T: Reflect>(lua: &Lua, root: &Table) -> mlua::Result<Vec<Problem>> {
    let keys = lua.create_table()?;
    root.for_each(|key: Value, _: Value| keys.raw_set(key, true))?;
    let options = Options::new().max_problems(usize::MAX);
    let report = anno_lua::from_value_with::<T>(lua, &Value::Table(keys), &options).err().unwrap_or_default();
    let is_unknown = |problem: &&Problem| problem.kind() == ProblemKind::UnknownKey && !problem.is_warning();
    Ok(report.problems().iter().filter(is_unknown).cloned().collect())
}
