//! Chooses the variant of a *union of references*: an untagged enum whose variants are `Ref`s to different types.
//!
//! Every variant is written as a name, so the input alone cannot tell them apart. The variant is the first whose kind
//! has the name.

use alloc::string::String;

use super::{Reader, References, State, Token};
use crate::erased::{Collection, Dynamic, Map, View};
use crate::log::Draft;
use crate::names::compare_names;
use crate::shape::{Fields, Mode, Shape};
use crate::{Options, Report};

/// Which prototypes have the name that a union of references is being read from.
pub(super) enum Referent {
    /// Nothing yet, so the linker will choose.
    Unknown,
    /// Prototypes of this type have it.
    In(&'static Shape),
    /// No kind has it.
    Nowhere(Draft),
}

impl Reader<'_> {
    /// Looks up the current string, which stays current, for the untagged enum `shape`.
    #[inline]
    pub(super) fn referent(&mut self, shape: &'static Shape) -> Referent {
        match self.state.references {
            References::Unchecked | References::Collecting(_) if self.state.options.catalog.is_none() => {
                Referent::Unknown
            }
            References::Referent(target) => Referent::In(target),
            _ => self.look_up(shape),
        }
    }

    /// For a new key of a map, the type that the catalog has `name` of. It is `None` unless the keys are
    /// a union of references.
    pub(crate) fn target_in_catalog(
        &self,
        keys: &'static Shape,
        name: &str,
    ) -> Option<Result<&'static Shape, Draft>> {
        let (catalog, targets) = (self.state.options.catalog.as_ref()?, keys.reference_targets());
        (targets.len() > 1).then(|| catalog.pick(name, &targets))
    }

    #[inline(never)]
    fn look_up(&mut self, shape: &'static Shape) -> Referent {
        let targets = shape.reference_targets();
        let mark = self.source.mark();
        let name = self.source.value().as_text().filter(|_| targets.len() > 1).map(String::from);
        self.source.rewind(mark);
        let Some(name) = name else { return Referent::Unknown };
        let picked = match (&mut self.state.references, &self.state.options.catalog) {
            (References::Checking(directory), _) => directory.pick(&name, &targets),
            (_, Some(catalog)) => catalog.pick(&name, &targets),
            _ => return Referent::Unknown,
        };
        picked.map_or_else(Referent::Nowhere, Referent::In)
    }
}

/// Whether a variant refers to `wanted`. A variant that is no reference gives `None`, since it may still fit the
/// input, or `Some(false)` if the union `is_forced` to refer to `wanted`.
#[inline(never)]
pub(super) fn leads_to(variant: &Fields, wanted: &Shape, is_forced: bool) -> Option<bool> {
    let targets = variant.reference_targets();
    (is_forced || !targets.is_empty()).then(|| targets.iter().any(|target| target.id() == wanted.id()))
}

/// Makes `union` the variant that refers to `name` among the prototypes of type `target`.
pub(super) fn set_variant(union: &mut dyn Dynamic, name: &str, target: &'static Shape) -> Result<(), Report> {
    let (mut source, mut state) = (Token::Str(name), State::new(const { &Options::new() }));
    state.references = References::Referent(target);
    let assigned = union.__assign(&mut Reader::new(&mut source, &mut state), Mode::PLAIN, false);
    assigned.map(drop).ok_or_else(|| state.finish(&mut source))
}

/// Calls [`set_variant`] on the key of `map` that is written as `name`, if that key is a union of references.
pub(crate) fn set_variant_of_key(map: &mut dyn Collection, name: &str, target: &'static Shape) {
    map.each_key_mut(&mut |key| {
        if reference_in(key, name).is_some() {
            // A variant whose validator refuses the name stays as it is, for the linker to report.
            drop(set_variant(key, name, target));
        }
    });
}

/// What the key of `map` that is written as `name` refers to.
pub(crate) fn target_of_key(map: &dyn Map, name: &str) -> Option<&'static Shape> {
    map.entries().into_iter().find_map(|(key, _)| reference_in(key, name))
}

/// The target of `value`, if that is a reference to `name` or a union or wrapper around one.
fn reference_in(value: &dyn Dynamic, name: &str) -> Option<&'static Shape> {
    match value.unboxed().__erased() {
        View::Ref(reference) => {
            let target = reference.target();
            compare_names(reference.name(), name, target.ignores_name_case()).is_eq().then_some(target)
        }
        View::Compound(compound) => reference_in(&*compound.fields().wrapped().and(compound.part(0))?, name),
        _ => None,
    }
}
