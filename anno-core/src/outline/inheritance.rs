//! Which of a table's entries a tool can leave to the description of a flattened parent.

use alloc::{string::ToString, vec::Vec};

use hashbrown::HashMap;

use super::{Entry, Outline, Syntax, Table};

/// A table as its parents and what it adds to them.
#[derive(Debug)]
pub struct Inheritance<'a> {
    /// The parents whose entries the table has, as indices of [`Outline::types`].
    pub bases: Vec<usize>,
    /// The entries that are in none of those, or that the table has changed.
    pub own: Vec<&'a Entry>,
}

impl Outline {
    /// Splits `table` into its parents and its own entries.
    #[doc(hidden)]
    pub fn inheritance<'a>(&'a self, table: &'a Table) -> Inheritance<'a> {
        let (mut bases, mut inherited) = (Vec::new(), HashMap::new());
        // A position belongs to the table as a whole, so it cannot be inherited.
        for &index in table.flattened.iter().filter(|_| !table.by_position) {
            let Syntax::Table(base) = &self.types[index].syntax else { continue };
            let has_key = |key| table.entries.iter().any(|entry| entry.names.written == key);
            // A parent's tag is not flattened, so only a table with that key of its own can stand for it.
            let mut tags = base.entries.iter().filter(|entry| entry.field.is_none());
            if !base.by_position && tags.all(|tag| has_key(tag.names.written)) {
                bases.push(index);
                inherited.extend(base.entries.iter().map(|entry| (entry.names.written, entry)));
            }
        }
        let is_own =
            |entry: &&Entry| !inherited.get(entry.names.written).is_some_and(|base| same(entry, base));
        Inheritance { bases, own: table.entries.iter().filter(is_own).collect() }
    }
}

/// Whether the child has the parent's field unchanged: with the same bounds, default and flags.
fn same(child: &Entry, parent: &Entry) -> bool {
    let facts = |entry: &Entry| {
        let field = entry.field.as_ref()?;
        let bounds = (field.range().map(|range| range.to_string()), field.len_bounds());
        let flags = [entry.is_required, entry.is_omitted(), field.is_lenient(), field.ignores_case()];
        Some((bounds, flags, entry.default_value()))
    };
    facts(child).is_some_and(|child| Some(child) == facts(parent))
}
