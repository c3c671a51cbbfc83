//! Which type mentions which.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};

use anno_core::__private::outline::Inheritance;
use anno_core::outline::{Outline, Syntax};

use crate::owner::{Owner, heading, is_untagged};

pub(crate) struct Uses {
    /// For each type, those that declare a field of it.
    pub(crate) holders: Vec<BTreeSet<usize>>,
    /// For each type, those that flatten it.
    pub(crate) heirs: Vec<BTreeSet<usize>>,
    /// For the target of each reference, the fields that hold one.
    pub(crate) referrers: HashMap<TypeId, BTreeSet<Owner>>,
    /// The types that can stand in the game's data, and not only in play.
    pub(crate) in_data: BTreeSet<usize>,
    /// The types that can stand somewhere that the checksum omits, and nowhere that it counts.
    pub(crate) omitted: BTreeSet<usize>,
}

impl Uses {
    /// `page_of` gives the page of each type.
    pub(crate) fn new(outline: &Outline, page_of: impl Fn(usize) -> Owner) -> Self {
        let each_type = vec![BTreeSet::new(); outline.types().len()];
        let mut uses = Self {
            holders: each_type.clone(),
            heirs: each_type,
            referrers: HashMap::new(),
            in_data: reachable(outline, true),
            omitted: BTreeSet::new(),
        };
        for (user, named) in outline.types().iter().enumerate() {
            // No script sees the fields of an object, unless a data script writes it.
            if !named.shape.is_object() || uses.in_data.contains(&user) {
                uses.note_section(outline, user, &page_of(user), &named.syntax, is_untagged(named));
            }
        }
        let omitted = &uses.in_data - &reachable(outline, false);
        uses.omitted = omitted.into_iter().filter(|&index| uses.heirs[index].is_empty()).collect();
        uses
    }

    /// Notes a part of the type `user` whose fields and variants have entries of their own on its page.
    fn note_section(&mut self, outline: &Outline, user: usize, at: &Owner, syntax: &Syntax, has_forms: bool) {
        match syntax {
            Syntax::Variants(variants) => {
                for (number, (variant, syntax)) in (1..).zip(variants) {
                    self.note_section(
                        outline,
                        user,
                        &at.variant(variant, syntax, has_forms.then_some(number)),
                        syntax,
                        false,
                    );
                }
            }
            Syntax::Table(table) => {
                let Inheritance { bases, own } = outline.inheritance(table);
                let repeated = own.iter().filter_map(|entry| entry.parent).filter(|_| bases.is_empty());
                bases.iter().copied().chain(repeated).for_each(|base| _ = self.heirs[base].insert(user));
                for (position, entry) in own.iter().enumerate() {
                    let field = at.inner(&heading(table, position, entry.names.written));
                    match &entry.syntax {
                        inner @ Syntax::Table(_) if entry.field.is_none() => {
                            self.note_section(outline, user, &field, inner, false);
                        }
                        inner => self.note_phrase(user, &field, inner),
                    }
                }
                table.rest.iter().for_each(|rest| self.note_phrase(user, &at.rest(), &rest.syntax));
            }
            _ => self.note_phrase(user, at, syntax),
        }
    }

    /// Notes a part of the type `user` that its page puts in a few words.
    fn note_phrase(&mut self, user: usize, at: &Owner, syntax: &Syntax) {
        match syntax {
            Syntax::Named(held) => _ = self.holders[*held].insert(user),
            Syntax::Ref(target) => _ = self.referrers.entry(target.id()).or_default().insert(at.clone()),
            _ => syntax.parts().into_iter().for_each(|part| self.note_phrase(user, at, part)),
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
