//! Plans, which say what the next bytes hold and which field they are for. `anno-binary` makes them, and the
//! `Unpacker` follows them.

use alloc::{boxed::Box, vec::Vec};

use crate::shape::{Check, Fields, FlatField, Shape};

/// What the next bytes hold. A number is an index into the [`Plans`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Op {
    /// No plan: the general reader must read this value.
    #[default]
    Decline,
    Bool,
    Byte,
    SignedByte,
    Unsigned,
    Signed,
    F32,
    F64,
    String,
    Option(u32),
    /// A value that was stored before its field became an `Option`.
    Some(u32),
    List(u32),
    Map(u32),
    Record(u32),
    Choice(u32),
}

/// The plans that [`Op`]s refer to. They can form circles, as types can.
#[derive(Default)]
pub struct Plans {
    /// For options, lists and maps.
    pub containers: Vec<Container>,
    /// For structs and tuples.
    pub records: Vec<Option<Record>>,
    /// For each stored variant of an enum, the index that it has now, and its fields.
    pub choices: Vec<Vec<Option<(usize, Record)>>>,
}

/// The plan of an option, a list or a map.
#[derive(Clone, Copy, Default)]
pub struct Container {
    /// A map's keys.
    pub key: Op,
    /// The items, the values or the content.
    pub item: Op,
    /// The length, if it is not stored.
    pub len: Option<usize>,
}

/// The plan of a struct, a tuple or a variant: a step for each stored value.
pub struct Record {
    pub(super) steps: Box<[Step]>,
    pub(super) fields: &'static Fields,
    /// Whether the steps fill each declared field's own slot in turn, with no check and no parent.
    pub(super) is_plain: bool,
}

/// Where one stored value goes.
pub struct Step {
    pub(crate) op: Op,
    /// The declared field that this is, or the flattened parent that it lies in.
    pub(crate) index: usize,
    /// The same step, as that parent takes it.
    pub(crate) in_parent: Option<Box<Step>>,
    /// Which of the lent slots takes it. A struct with `#[anno(default)]` lends only one.
    pub(crate) slot: usize,
    pub(crate) check: Option<Check>,
}

impl Record {
    /// A plan that reads the `stored` fields in their order. Gives `None` if the struct needs a rule that only the
    /// general reader has.
    pub fn new(fields: &'static Fields, stored: impl IntoIterator<Item = (FlatField, Op)>) -> Option<Self> {
        let (mut absent, mut steps) = (fields.flat(), Vec::new());
        for (field, op) in stored {
            // This also declines a field that is stored twice, under its key and an alias.
            absent.remove(absent.iter().position(|other| other.found.slot == field.found.slot)?);
            if op == Op::Decline || field.takes_empty_as_none() {
                return None;
            }
            let step = field.route.iter().rev().fold(None, |in_parent: Option<Step>, &(owner, index)| {
                let slot = if owner.default.is_some() { 0 } else { index };
                Some(Step { op, index, in_parent: in_parent.map(Box::new), slot, check: field.check })
            });
            steps.push(step?);
        }
        let needs_driver = absent.iter().any(|field| field.is_required() || field.preset_by.is_some());
        let is_plain = fields.default.is_none()
            && steps.iter().map(|step| step.slot).eq(0..fields.declared().len())
            && steps.iter().all(|step| step.check.is_none() && step.in_parent.is_none());
        (!needs_driver && !fields.has_rest && !fields.has_enums).then(|| Self {
            steps: steps.into(),
            fields,
            is_plain,
        })
    }
}

/// The type inside any `transparent` structs, and whether none of them is `empty_is_none`. Gives `None` for a wrapper
/// that holds only itself.
pub fn without_wrappers(mut shape: &'static Shape) -> Option<(&'static Shape, bool)> {
    let (mut passed, mut is_plain) = (Vec::new(), true);
    while shape.is_transparent() {
        if passed.contains(&shape.id()) {
            return None;
        }
        passed.push(shape.id());
        let only = &shape.variant_fields(0).declared()[0];
        is_plain &= !only.takes_empty_as_none();
        shape = only.shape();
    }
    Some((shape, is_plain))
}

/// Whether a variant of an untagged enum is a reference. Linking decides which variant such a name is.
pub fn is_reference(variant: &Fields) -> bool {
    !variant.reference_targets().is_empty()
}
