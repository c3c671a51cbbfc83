//! The files that hold the mods' tests.

use crate::run::{Plan, Script, TESTS};

/// Each `tests/*.lua`, in load order and then by name. A folder below may hold the files that they require.
pub fn test_files(plan: &Plan) -> Vec<Script> {
    let is_test =
        |path: &&str| path.strip_prefix(TESTS).is_some_and(|it| it.ends_with(".lua") && !it.contains('/'));
    let of_mod = |package: usize| {
        let paths = plan.set.packages[package].files.names().filter(is_test);
        paths.map(move |path| Script { package, path: path.into() })
    };
    (0..plan.set.mods.len()).flat_map(of_mod).collect()
}
