//! Exact equality of erased values.

use alloc::vec::Vec;

use super::{Dynamic, View};

/// Whether two values of one type agree in everything that a backend sees, to the last bit.
pub fn is_same(left: &dyn Dynamic, right: &dyn Dynamic) -> bool {
    match (left.__erased(), right.__erased()) {
        (View::None, View::None) => true,
        (View::Bool(a), View::Bool(b)) => a == b,
        (View::Int(a), View::Int(b)) => a.to_le_bytes() == b.to_le_bytes(),
        (View::F32(a), View::F32(b)) => a.to_bits() == b.to_bits(),
        (View::F64(a), View::F64(b)) => a.to_bits() == b.to_bits(),
        (View::Char(a), View::Char(b)) => a == b,
        (View::Str(a), View::Str(b)) | (View::Unwritable(a), View::Unwritable(b)) => a == b,
        (View::Flags(a), View::Flags(b)) => a == b,
        (View::Entity(a), View::Entity(b)) => a == b,
        (View::Ref(a), View::Ref(b)) => a.name() == b.name(),
        (View::Some(a), View::Some(b)) | (View::Pointer(a), View::Pointer(b)) => is_same(a, b),
        (View::Compound(a), View::Compound(b)) | (View::Text(_, a), View::Text(_, b)) => {
            a.variant_index() == b.variant_index()
                && a.parts().zip(b.parts()).all(|((_, a), (_, b))| is_same(&*a, &*b))
        }
        (View::List(a), View::List(b)) => {
            a.count() == b.count()
                && are_same(a.items(), b.items())
                && a.as_set()
                    .zip(b.as_set())
                    .is_none_or(|(a, b)| are_same(a.in_own_order(), b.in_own_order()))
        }
        (View::Map(a), View::Map(b)) if are_same(a.in_own_order(), b.in_own_order()) => {
            let (a, b) = (a.entries(), b.entries());
            a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| is_same(a.0, b.0) && is_same(a.1, b.1))
        }
        _ => false,
    }
}

fn are_same(left: Vec<&dyn Dynamic>, right: Vec<&dyn Dynamic>) -> bool {
    left.into_iter().zip(right).all(|(a, b)| is_same(a, b))
}
