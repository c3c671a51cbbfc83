//! Hashing a world one type of component after another, and then bringing each entity's hashes together.
//!
//! Each entity gets a row when it is first met. An engine stores like entities side by side, and gives them in one
//! order for each of their components. So the hashes come in long runs of rows, and are brought together run by run.

use std::ops::Range;

use anno_checksum::__private::{PartHasher, mix, mix_bytes};
use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use anno_core::visit::Visit;

const NO_ROW: u32 = u32::MAX;

/// The hashes of one component, for consecutive rows.
struct Run {
    name: u64,
    rows: Range<usize>,
    /// The index of its first hash in `hashes`.
    start: usize,
}

/// A handle in a component.
pub(crate) struct Link {
    pub(crate) from: AnyEntity,
    /// A hash of the component's name and of which of its handles this is.
    pub(crate) label: u64,
    pub(crate) to: AnyEntity,
}

/// The row of each entity that has a hashed component.
pub(crate) struct Rows {
    /// By index, an entity's generation and its row.
    by_index: Vec<(u32, u32)>,
    count: u32,
}

impl Rows {
    pub(crate) fn get(&self, AnyEntity(number): AnyEntity) -> Option<usize> {
        let &(generation, row) = self.by_index.get(number as u32 as usize)?;
        (row != NO_ROW && generation == (number >> 32) as u32).then_some(row as usize)
    }

    #[inline(always)]
    fn get_or_add(&mut self, entity: AnyEntity) -> u32 {
        let index = entity.0 as u32 as usize;
        if index >= self.by_index.len() {
            self.make_room(index);
        }
        let known = &mut self.by_index[index];
        if known.1 == NO_ROW {
            *known = ((entity.0 >> 32) as u32, self.count);
            self.count += 1;
        }
        known.1
    }

    #[cold]
    fn make_room(&mut self, index: usize) {
        self.by_index.resize(index + 1024, (0, NO_ROW));
    }
}

/// The hash of each component of each entity.
pub(crate) struct ComponentHashes {
    hasher: PartHasher,
    pub(crate) rows: Rows,
    pub(crate) links: Vec<Link>,
    hashes: Vec<u64>,
    /// The end of each run's `rows` is set only by `close_runs`.
    runs: Vec<Run>,
    /// The hash of the name of the component that is being added.
    name: u64,
    /// The row that would carry on the last run.
    next_row: u32,
}

impl ComponentHashes {
    /// Reserves memory up front, since growing the lists would cost more than all the hashing.
    pub(crate) fn with_room_for(entities: usize) -> Self {
        Self {
            hasher: PartHasher::default(),
            rows: Rows { by_index: vec![(0, NO_ROW); entities], count: 0 },
            links: Vec::new(),
            hashes: Vec::with_capacity(4 * entities),
            runs: Vec::new(),
            name: 0,
            next_row: NO_ROW,
        }
    }

    /// Begins the values of the component with this name.
    pub(crate) fn begin(&mut self, name: &str) {
        (self.name, self.next_row) = (self.hasher.hash_name(name), NO_ROW);
    }

    #[inline(always)]
    pub(crate) fn add<C: Visit + ?Sized>(&mut self, entity: AnyEntity, component: &C) {
        let row = self.rows.get_or_add(entity);
        if row != self.next_row {
            self.begin_run(row as usize);
        }
        self.next_row = row + 1;
        let (hash, targets) = self.hasher.hash(component);
        if !targets.is_empty() {
            link(&mut self.links, entity, self.name, targets);
        }
        self.hashes.push(hash);
    }

    /// For the rare cases, which are not worth compiling for each type.
    #[inline(never)]
    pub(crate) fn add_erased(&mut self, entity: AnyEntity, component: &dyn Dynamic) {
        self.add(entity, component);
    }

    #[cold]
    fn begin_run(&mut self, row: usize) {
        self.runs.push(Run { name: self.name, rows: row..row, start: self.hashes.len() });
    }

    fn close_runs(&mut self) {
        let mut end = self.hashes.len();
        for run in self.runs.iter_mut().rev() {
            run.rows.end = run.rows.start + std::mem::replace(&mut end, run.start) - run.start;
        }
    }

    /// One hash of all components, each with its name and the place of its entity. `placed` has the entities in order.
    pub(crate) fn in_places(&mut self, placed: &[u64]) -> u64 {
        self.close_runs();
        let mut keys = vec![0; self.rows.count as usize];
        for (&entity, place) in placed.iter().zip(1..) {
            self.rows.get(AnyEntity(entity)).inspect(|&row| keys[row] = scramble(place));
        }
        let terms = self.runs.iter().flat_map(|run| {
            let hashes = keys[run.rows.clone()].iter().zip(&self.hashes[run.start..]);
            hashes.map(|(key, hash)| scramble(hash.wrapping_add(*key) ^ run.name))
        });
        // A sum does not depend on storage order.
        terms.fold(0, u64::wrapping_add)
    }

    /// For each row, the checksum of its list of names and hashes, in the order of the names.
    pub(crate) fn by_row(&mut self) -> Vec<u64> {
        self.close_runs();
        self.runs.sort_by_key(|run| run.rows.start);
        let (mut waiting, mut open) = (self.runs.iter().peekable(), Vec::<&Run>::new());
        let (mut by_row, mut list) = (Vec::with_capacity(self.rows.count as usize), Vec::new());
        loop {
            let row = by_row.len();
            open.retain(|run| run.rows.end > row);
            open.extend(std::iter::from_fn(|| waiting.next_if(|run| run.rows.start == row)));
            open.sort_by_key(|run| run.name);
            let changes = open.iter().map(|run| run.rows.end).chain(waiting.peek().map(|run| run.rows.start));
            let Some(end) = changes.min() else { return by_row };

            list.clear();
            list.push((open.len() as u64).to_le_bytes());
            list.extend(open.iter().flat_map(|run| [run.name.to_le_bytes(), [0; 8]]));
            let (hashes, list, open) = (self.hashes.as_slice(), list.as_mut_slice(), open.as_slice());
            by_row.extend((row..end).map(move |row| {
                for ([_, hash], run) in list[1..].as_chunks_mut().0.iter_mut().zip(open) {
                    *hash = hashes[run.start + row - run.rows.start].to_le_bytes();
                }
                mix_bytes(list)
            }));
        }
    }
}

/// SplitMix64's last step: each bit of the result depends on every bit of the number, and no two numbers give the same.
#[inline]
fn scramble(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let number = (number ^ number >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    number ^ number >> 31
}

#[inline(never)]
fn link(links: &mut Vec<Link>, from: AnyEntity, name: u64, targets: &[AnyEntity]) {
    links.extend(targets.iter().zip(0..).map(|(&to, place)| Link { from, label: mix([name, place]), to }));
}
