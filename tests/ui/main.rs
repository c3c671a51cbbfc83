//! One mistake gives one message. After changing one, run with `TRYBUILD=overwrite` and read the diff.

use std::fs;

#[test]
fn messages_are_as_recorded() {
    let cases = trybuild::TestCases::new();
    // Without a passing case trybuild only checks, and a generic collision shows only in a build.
    cases.pass("pass/*.rs");
    cases.compile_fail("fail/*.rs");
}

/// Each mistake in a case is marked `// error`, so recording a follow-on error cannot go unnoticed.
#[test]
fn each_mistake_gives_one_message() {
    for entry in fs::read_dir("fail").unwrap() {
        let case = entry.unwrap().path();
        if case.extension().is_some_and(|extension| extension == "rs") {
            let mistakes = fs::read_to_string(&case).unwrap().matches("// error").count();
            let printed = fs::read_to_string(case.with_extension("stderr")).unwrap();
            let messages =
                printed.lines().filter(|line| line.starts_with("error") || line.starts_with("warning"));
            assert_eq!(messages.count(), mistakes, "{}", case.display());
        }
    }
}
