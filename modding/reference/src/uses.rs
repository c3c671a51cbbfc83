//! Which type mentions which.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};

use anno_core::__private::outline::Inheritance;
use anno_core::outline::{Outline, Syntax};

pub(crate) struct Uses {
    /// For each type, those that declare a field of it.
    pub(crate) holders: Vec<BTreeSet<usize>>,
    /// For each type, those that flatten it.
    pub(crate) heirs: Vec<BTreeSet<usize>>,
    /// For the target of each reference, the types that declare one.
    pub(crate) referrers: HashMap<TypeId, BTreeSet<usize>>,
    /// The types that can stand somewhere that the checksum omits, and nowhere that it counts.
    pub(crate) omitted: BTreeSet<usize>,
}

impl Uses {
    pub(crate) fn new(outline: &Outline, inheritances: &[Option<Inheritance<'_>>]) -> Self {
        let types = outline.types();
        let (mut holders, mut referrers) =
            (vec![BTreeSet::new(); types.len()], HashMap::<_, BTreeSet<_>>::new());
        let mut heirs = holders.clone();
        for (user, named) in types.iter().enumerate() {
            let mut pending = vec![&named.syntax];
            while let Some(syntax) = pending.pop() {
                match syntax {
                    Syntax::Named(held) => _ = holders[*held].insert(user),
                    Syntax::Ref(target) => _ = referrers.entry(target.id()).or_default().insert(user),
                    Syntax::Table(table) => {
                        let known =
                            inheritances[user].as_ref().filter(|_| std::ptr::eq(syntax, &named.syntax));
                        let inner = known.is_none().then(|| outline.inheritance(table));
                        let Some(Inheritance { bases, own }) = known.or(inner.as_ref()) else { continue };
                        let repeated =
                            own.iter().filter_map(|entry| entry.parent).filter(|_| bases.is_empty());
                        bases.iter().copied().chain(repeated).for_each(|base| _ = heirs[base].insert(user));
                        pending.extend(
                            own.iter().copied().chain(table.rest.as_deref()).map(|entry| &entry.syntax),
                        );
                    }
                    _ => pending.extend(syntax.parts()),
                }
            }
        }
        let omitted = &reachable(outline, true) - &reachable(outline, false);
        Self {
            omitted: omitted.into_iter().filter(|&index| heirs[index].is_empty()).collect(),
            holders,
            heirs,
            referrers,
        }
    }
}

/// The types that the data can hold. `with_omitted` says whether to look where the checksum does not.
fn reachable(outline: &Outline, with_omitted: bool) -> BTreeSet<usize> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![outline.root()]);
    while let Some(syntax) = pending.pop() {
        match syntax {
            Syntax::Named(index) if found.insert(*index) => pending.push(&outline.types()[*index].syntax),
            Syntax::Table(table) => {
                let entries = table.entries.iter().chain(table.rest.as_deref());
                pending.extend(
                    entries.filter(|entry| with_omitted || !entry.is_omitted()).map(|entry| &entry.syntax),
                );
            }
            _ => pending.extend(syntax.parts()),
        }
    }
    found
}
