//! Results go to stdout, and all else to stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anno_core::__private::words::{clip, printable};
use anno_core::Reflect;
use anno_mods::__private::{printed, printed_line};
use anno_mods::{Diagnostic, Diagnostics, Loader, Progress};

use super::Failure;

/// A load that ends within this many reports of progress shows none.
const UNSEEN_TICKS: usize = 4;
/// Narrow enough that no terminal wraps the line, which could then not be erased.
const PROGRESS_WIDTH: usize = 70;
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Clone)]
pub(crate) struct Terminal {
    pub(crate) is_json: bool,
    /// How often progress has been reported since the line was last cleared.
    ticks: Arc<AtomicUsize>,
}

/// Nothing can be done about a broken stderr.
fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

impl Terminal {
    pub(crate) fn new(is_json: bool) -> Self {
        Self { is_json, ticks: Arc::default() }
    }

    /// Sends a loader's progress and its mods' prints here.
    pub(crate) fn attach<T>(&self, loader: Loader<T>) -> Loader<T> {
        let (printer, meter) = (self.clone(), self.clone());
        let loader = loader.on_print(move |mod_name, text| printer.print(mod_name, text));
        if self.is_json || !io::stderr().is_terminal() {
            return loader;
        }
        loader.on_progress(move |progress| meter.show_progress(progress))
    }

    /// Shows what a mod has printed.
    pub(crate) fn print(&self, mod_name: &str, text: &str) {
        self.clear_progress();
        to_stderr(&if self.is_json { printed_line(mod_name, text) } else { printed(mod_name, text) });
    }

    fn show_progress(&self, Progress { activity, done, total, .. }: &Progress) {
        if self.ticks.fetch_add(1, Ordering::Relaxed) >= UNSEEN_TICKS {
            let line = clip(&printable(format!("[{done}/{total}] {activity}")), PROGRESS_WIDTH);
            to_stderr(&format!("{ERASE_LINE}{line}"));
        }
    }

    pub(crate) fn clear_progress(&self) {
        if self.ticks.swap(0, Ordering::Relaxed) > UNSEEN_TICKS {
            to_stderr(ERASE_LINE);
        }
    }

    pub(crate) fn report(&self, diagnostics: &Diagnostics) {
        self.clear_progress();
        if self.is_json {
            to_stderr(&diagnostics.to_json_lines());
        } else if !diagnostics.is_empty() {
            // This drops the colours unless stderr is a terminal that wants them.
            _ = writeln!(anstream::stderr(), "{}", diagnostics.to_ansi());
        }
    }

    /// An error that is not the mods' fault.
    pub(crate) fn error(&self, message: &str) {
        let error = Diagnostic::error(message);
        if self.is_json {
            self.report(&error.into());
        } else {
            to_stderr(&format!("error: {}\n", error.message()));
        }
    }

    /// Tells a person what is going on.
    pub(crate) fn status(&self, message: &str) {
        if !self.is_json {
            to_stderr(&format!("{message}\n\n"));
        }
    }

    /// Writes a result, and a line end.
    pub(crate) fn output(&self, text: &str) -> Result<(), Failure> {
        self.write(io::stdout().lock(), text)
    }

    /// The same for a text with colours, which only a terminal that wants them gets.
    #[cfg(feature = "runtime")]
    pub(crate) fn styled_output(&self, text: &str) -> Result<(), Failure> {
        self.write(anstream::stdout(), text)
    }

    fn write(&self, mut stdout: impl Write, text: &str) -> Result<(), Failure> {
        self.clear_progress();
        writeln!(stdout, "{text}").and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Other(format!("cannot write the output: {error}")),
        })
    }

    /// Writes a result as one line of JSON.
    pub(crate) fn output_json(&self, value: &impl Reflect) -> Result<(), Failure> {
        self.output(&anno_json::to_string(value).map_err(|report| Failure::Other(report.to_string()))?)
    }
}
