//! Peers that run on stock Lua. This program has the sandbox's Lua in every state, so they run in another.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

/// A `stock-lua` process with one job.
pub(crate) struct StockLua {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl StockLua {
    pub(crate) fn start(job: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stock-lua"));
        let mut process = command.args(job).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stock = Self { answers: BufReader::new(process.stdout.take().unwrap()), process };
        assert_eq!(stock.answer(), "ready");
        stock
    }

    /// The time of one round, whose result must be `expected`.
    pub(crate) fn round(&mut self, expected: &str) -> Duration {
        writeln!(self.process.stdin.as_mut().unwrap()).unwrap();
        let answer = self.answer();
        let (nanoseconds, result) = answer.split_once(' ').unwrap();
        assert_eq!(result, expected, "the two sides differ");
        Duration::from_nanos(nanoseconds.parse().unwrap())
    }

    fn answer(&mut self) -> String {
        (&mut self.answers).lines().next().expect("the peer is running").unwrap()
    }
}

impl Drop for StockLua {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        _ = self.process.wait();
    }
}
