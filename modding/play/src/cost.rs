//! What a profile says, and how it is drawn.

use std::fmt;
use std::time::Duration;

use anno_core::__private::words::{clip, printable};
use anno_mods::Location;

/// What the scripts have cost since [profiling](crate::Runtime::set_profiling) began. It displays as two tables.
///
/// The cost of a function includes the game's functions and the `remote` functions that it calls. The handlers of an event
/// that is sent meanwhile have costs of their own, so nothing counts twice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// How many ticks have been played.
    pub ticks: u64,
    /// Each mod that has run, by name. The one that has taken the longest comes first.
    pub mods: Vec<(String, Cost)>,
    /// Each function that the game has called, in the same order.
    pub handlers: Vec<HandlerCost>,
}

/// The cost of a handler, a timer, a system or a registered function. Closures of one function count together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HandlerCost {
    /// The mod that it runs as.
    pub mod_name: String,
    /// Why it is called, such as `event tick`, `timer`, `system move` or `function explode`.
    pub role: String,
    /// Where the function begins.
    pub location: Location,
    /// What its calls have cost.
    pub cost: Cost,
}

/// The sum over some calls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// How many there were.
    pub calls: u64,
    /// In the units of the budget, which are the same on every peer.
    pub work: u64,
    /// On this machine.
    pub time: Duration,
    /// The tick in which they took the longest, unless none was made during a tick.
    pub worst_tick: Option<WorstTick>,
}

/// The part of a [`Cost`] that fell between the start of one tick and that of the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WorstTick {
    /// It counts from 1 in a new game.
    pub tick: u64,
    /// In the units of the budget.
    pub work: u64,
    /// On this machine.
    pub time: Duration,
}

/// The columns that are numbers, which come first.
const NUMBERS: [&str; 5] = ["time", "work", "calls", "worst tick", "at"];

fn numbers(Cost { calls, work, time, worst_tick }: &Cost) -> [String; NUMBERS.len()] {
    let milliseconds = |time: Duration| format!("{:.3} ms", time.as_secs_f64() * 1e3);
    let (worst, tick) = worst_tick.map(|worst| (milliseconds(worst.time), worst.tick.to_string())).unzip();
    let [worst, tick] = [worst, tick].map(|cell| cell.unwrap_or("-".into()));
    [milliseconds(*time), work.to_string(), calls.to_string(), worst, tick]
}

/// Each row of `rows` has a cell for each of the `headings` that follow the numbers.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = (Cost, [String; N])>) -> String {
    let cells = rows.map(|(cost, words)| numbers(&cost).into_iter().chain(words.map(printable)).collect());
    let head = NUMBERS.into_iter().chain(headings).map(String::from).collect();
    let rows: Vec<Vec<String>> = [head].into_iter().chain(cells).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..NUMBERS.len() + N).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < NUMBERS.len() { padding + cell } else { format!("{cell}{padding}") }
        });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.handlers.is_empty() {
            return f.write_str("no handler has run");
        }
        let handlers = self.handlers.iter().map(|HandlerCost { mod_name, role, location, cost }| {
            (*cost, [mod_name.clone(), clip(role, 60), location.to_string()])
        });
        let mods = self.mods.iter().map(|(name, cost)| (*cost, [name.clone()]));
        write!(f, "{}\n\n{}", table(["mod", "handler", "line"], handlers), table(["mod"], mods))
    }
}
