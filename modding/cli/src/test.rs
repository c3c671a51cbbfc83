//! `test`: runs the mods' tests, and reports as `cargo test` does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anno_core::__private::words::count;
use anno_derive::Reflect;
use anno_mods::__private::printed;
use anno_mods::Diagnostics;
use anno_play::{Headless, Holds, ModTest, Simulation};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::{Context, Failure, Terminal};

/// How much of what one test prints is kept, in bytes.
const MOST_CAPTURED: usize = 1 << 20;

pub(crate) fn command() -> Command {
    Command::new("test").about("Run the mods' tests/*.lua, each test in a new game").args([
        Arg::new("filter").value_name("FILTER").help("Run only the tests whose mod::file::name holds this"),
        Arg::new("no-capture")
            .long("no-capture")
            .action(ArgAction::SetTrue)
            .help("Show what scripts print at once, and not only after a failure"),
    ])
}

/// What the scripts have printed, while that is held back.
#[derive(Clone, Default)]
struct Capture(Arc<Mutex<Option<String>>>);

impl Capture {
    fn text(&self) -> MutexGuard<'_, Option<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn during<R>(&self, is_on: bool, work: impl FnOnce() -> R) -> (R, String) {
        *self.text() = is_on.then(String::new);
        (work(), self.text().take().unwrap_or_default())
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Verdict {
    test: String,
    r#mod: String,
    passed: bool,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Totals {
    passed: usize,
    failed: usize,
    filtered_out: usize,
}

pub(crate) fn run<G: Simulation<W, C>, W: Holds<C>, C>(
    context: &Context<G::Data>,
    arguments: &ArgMatches,
) -> Result<(), Failure> {
    let (terminal, capture) = (&context.terminal, Capture::default());
    let (printer, held) = (terminal.clone(), capture.clone());
    let loader = context.loader.clone().on_print(move |mod_name, text| match &mut *held.text() {
        Some(all) if all.len() < MOST_CAPTURED => *all += &printed(mod_name, text),
        Some(_) => {}
        None => printer.print(mod_name, text),
    });
    let mods = &loader.load()?.into_shared();
    terminal.report(&mods.warnings);

    // A game that does not start is an error even if there are no tests.
    capture.during(true, || Headless::<G, W, C>::start(mods)).0?;
    let (all, start) = (Headless::<G, W, C>::tests(mods)?, Instant::now());
    let filter = arguments.get_one::<String>("filter").map_or("", String::as_str);
    let chosen: Vec<_> = all.iter().filter(|test| test.may_be_named(filter)).collect();
    let (captures, mut failures) = (!terminal.is_json && !arguments.get_flag("no-capture"), Vec::new());
    // The tests go on when nobody reads the output, because the exit status still counts.
    let say = |text: String| if terminal.is_json { Ok(()) } else { terminal.styled_output(&text) };
    let mut written = say(format!("\nrunning {}", count(chosen.len(), "test")));
    for test in &chosen {
        let (outcome, prints) = capture.during(captures, || Headless::<G, W, C>::start(mods)?.run_test(test));
        written = written.and_then(|()| tell_of(terminal, test, outcome.as_ref().err()));
        failures.extend(outcome.err().map(|report| (test, prints, report)));
    }

    let (failed, filtered_out) = (failures.len(), all.len() - chosen.len());
    let passed = chosen.len() - failed;
    let mut end = String::new();
    if failed > 0 {
        end += "\nfailures:\n";
        end.extend(
            failures
                .iter()
                .map(|(test, prints, report)| format!("\n---- {test} ----\n{prints}{}\n", report.to_ansi())),
        );
        end += "\nfailures:\n";
        end.extend(failures.iter().map(|(test, ..)| format!("    {test}\n")));
    }
    let (verdict, seconds) = (verdict(failed == 0), start.elapsed().as_secs_f64());
    end += &format!(
        "\ntest result: {verdict}. {passed} passed; {failed} failed; {filtered_out} filtered out; finished in {seconds:.2}s\n"
    );
    let totals = Totals { passed, failed, filtered_out };
    written = written.and_then(|()| if terminal.is_json { terminal.output_json(&totals) } else { say(end) });
    if failed > 0 { Err(Failure::Explained) } else { written }
}

fn verdict(has_passed: bool) -> &'static str {
    if has_passed { "\x1b[32mok\x1b[0m" } else { "\x1b[31mFAILED\x1b[0m" }
}

fn tell_of(terminal: &Terminal, test: &ModTest, failure: Option<&Diagnostics>) -> Result<(), Failure> {
    if !terminal.is_json {
        return terminal.styled_output(&format!("test {test} ... {}", verdict(failure.is_none())));
    }
    failure.inspect(|report| terminal.report(report));
    terminal.output_json(&Verdict {
        test: test.to_string(),
        r#mod: test.mod_name().into(),
        passed: failure.is_none(),
    })
}
