//! Counts what each function of the scripts costs, while a profile is being made.
//!
//! Time is kept in the units of a fast clock. The report finds their length by comparing that with the system's clock.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anno_lua::mlua::Function;
use anno_mods::Location;
use anno_sandbox::__private::{clock, with_definition};

use super::Controls;
use crate::cost::{Cost, HandlerCost, Profile, WorstTick};

/// Why a function is called: a word such as `event`, and any name that goes with it.
#[derive(Clone, Copy)]
pub(crate) struct Role<'a>(pub(crate) &'static str, pub(crate) &'a str);

/// The function that one call is put down to.
#[derive(Clone, Copy)]
pub(super) struct Called<'a> {
    pub(super) package: usize,
    pub(super) role: Role<'a>,
    pub(super) body: &'a Function,
    /// Where a function that is called often remembers its row.
    pub(super) known_row: Option<&'a KnownRow>,
}

/// One more than the index of a row, or 0. Rows last as long as their scripts, so it never goes stale.
#[derive(Default)]
pub(super) struct KnownRow(AtomicUsize);

#[derive(Clone, Copy, Default)]
struct Usage {
    work: u64,
    time: u64,
}

impl Usage {
    #[inline]
    fn add(&mut self, more: Self) {
        (self.work, self.time) = (self.work.wrapping_add(more.work), self.time.wrapping_add(more.time));
    }
}

/// A rollback plays one number again, so ticks are told apart by a count.
#[derive(Clone, Copy, Default)]
struct Tick {
    count: u64,
    number: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    calls: u64,
    total: Usage,
    latest: (Tick, Usage),
    /// Of the ticks before the latest.
    worst: (Tick, Usage),
}

impl Tally {
    #[inline]
    fn add(&mut self, tick: Tick, usage: Usage) {
        if self.latest.0.count == tick.count {
            self.latest.1.add(usage);
        } else {
            (self.worst, self.latest) = (self.worst_so_far(), (tick, usage));
        }
        self.calls += 1;
        self.total.add(usage);
    }

    #[inline]
    fn worst_so_far(&self) -> (Tick, Usage) {
        let is_worse = self.latest.0.count > 0 && self.latest.1.time >= self.worst.1.time;
        if is_worse { self.latest } else { self.worst }
    }

    fn cost(&self, duration_of: impl Fn(u64) -> Duration) -> Cost {
        let (Tick { count, number }, Usage { work, time }) = self.worst_so_far();
        let worst_tick = (count > 0).then(|| WorstTick { tick: number, work, time: duration_of(time) });
        Cost { calls: self.calls, work: self.total.work, time: duration_of(self.total.time), worst_tick }
    }
}

/// All closures of one function in the source share a row, if they have one role.
struct Row {
    package: usize,
    role: (&'static str, String),
    chunk: Vec<u8>,
    location: Location,
    tally: Tally,
}

#[derive(Default)]
struct Ledger {
    rows: Vec<Row>,
    /// The rows of each mod and first line.
    by_line: BTreeMap<(usize, i32), Vec<usize>>,
    mods: Vec<Tally>,
    /// Its count is 0 until a tick begins.
    tick: Tick,
    /// Both clocks when the profile began.
    start: Option<(Instant, u64)>,
}

#[derive(Default)]
pub(super) struct Profiler {
    is_on: Cell<bool>,
    /// The sum over all rows. What it gains during a call belongs to the calls inside that one.
    counted: Cell<Usage>,
    ledger: RefCell<Ledger>,
}

/// The readings before a call.
#[derive(Clone, Copy)]
pub(super) struct CallStart {
    counted: Usage,
    clock: u64,
}

impl Profiler {
    /// `None` while it is off.
    #[inline]
    pub(super) fn start(&self) -> Option<CallStart> {
        self.is_on.get().then(|| CallStart { counted: self.counted.get(), clock: clock() })
    }

    #[inline]
    pub(super) fn begin_tick(&self, number: u64) {
        if self.is_on.get() {
            let tick = &mut self.ledger.borrow_mut().tick;
            *tick = Tick { count: tick.count + 1, number };
        }
    }
}

impl Controls {
    /// Turning it on begins a new profile.
    pub(crate) fn set_profiling(&self, is_on: bool) {
        self.profiler.is_on.set(is_on);
        if is_on {
            let Ledger { rows, mods, tick, start, .. } = &mut *self.profiler.ledger.borrow_mut();
            rows.iter_mut().for_each(|row| row.tally = Tally::default());
            *mods = vec![Tally::default(); self.run.plan.set.packages.len()];
            (*tick, *start) = (Tick::default(), Some((Instant::now(), clock())));
        }
    }

    /// Adds a call that has just ended. `work` includes that of the calls inside it.
    #[inline(never)]
    pub(super) fn count_call(&self, called: &Called<'_>, start: CallStart, work: u64) {
        let Profiler { counted, ledger, .. } = &self.profiler;
        let (time, before, mut after) = (clock().saturating_sub(start.clock), start.counted, counted.get());
        let own = Usage {
            work: work.saturating_sub(after.work.wrapping_sub(before.work)),
            time: time.saturating_sub(after.time.wrapping_sub(before.time)),
        };
        after.add(own);
        counted.set(after);

        let ledger = &mut *ledger.borrow_mut();
        let known = called.known_row.and_then(|known| known.0.load(Ordering::Relaxed).checked_sub(1));
        if let Some(row) = known.or_else(|| self.find_row(ledger, *called)) {
            ledger.rows[row].tally.add(ledger.tick, own);
        }
        ledger.mods[called.package].add(ledger.tick, own);
    }

    fn find_row(&self, Ledger { rows, by_line, .. }: &mut Ledger, called: Called<'_>) -> Option<usize> {
        let Called { package, role: Role(word, name), body, known_row } = called;
        let found = with_definition(self.lua(), body, |chunk, line| {
            let on_line = by_line.entry((package, line)).or_default();
            // `memcmp` can take a hundred nanoseconds over an empty string, whose address is not mapped.
            let is_it =
                |row: &Row| row.role.0 == word && row.role.1.bytes().eq(name.bytes()) && row.chunk == chunk;
            on_line.iter().copied().find(|row| is_it(&rows[*row])).unwrap_or_else(|| {
                let outside_files = || Location::of_file(body.info().short_src.unwrap_or_default());
                let location = self.run.definition_of(body).unwrap_or_else(outside_files);
                let (role, tally) = ((word, name.to_owned()), Tally::default());
                on_line.push(rows.len());
                rows.push(Row { package, role, chunk: chunk.into(), location, tally });
                rows.len() - 1
            })
        });
        let row = found.ok()?;
        known_row.inspect(|known| known.0.store(row + 1, Ordering::Relaxed));
        Some(row)
    }

    pub(crate) fn profile(&self) -> Profile {
        let Ledger { rows, mods, tick, start, .. } = &*self.profiler.ledger.borrow();
        let Some((began, first_reading)) = start else { return Profile::default() };
        let unit = began.elapsed().as_secs_f64() / clock().saturating_sub(*first_reading).max(1) as f64;
        let duration_of = |time: u64| Duration::try_from_secs_f64(time as f64 * unit).unwrap_or_default();
        let of_row = |Row { package, role: (word, name), location, tally, .. }: &Row| HandlerCost {
            mod_name: self.name_of(*package).into(),
            role: format!("{word} {name}").trim_end().into(),
            location: location.clone(),
            cost: tally.cost(duration_of),
        };
        let of_mod = |(package, tally): (_, &Tally)| (self.name_of(package).into(), tally.cost(duration_of));
        let mut profile = Profile {
            ticks: tick.count,
            mods: mods.iter().enumerate().filter(|(_, tally)| tally.calls > 0).map(of_mod).collect(),
            handlers: rows.iter().filter(|row| row.tally.calls > 0).map(of_row).collect(),
        };
        profile.mods.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        profile.handlers.sort_by_key(|handler| std::cmp::Reverse(handler.cost.time));
        profile
    }
}
