//! Which entity is whose child, in an engine that despawns children with their parent.
//!
//! That makes it a part of the game's state. A client may put entities of its own in between, so among any group of
//! *members* an entity's parent is its nearest ancestor in that group.

use anno_core::__private::AnyEntity;
use hashbrown::HashSet;

use crate::Engine;
use crate::component_hashes::Link;
use crate::engine::{handle, number};

/// A child and its parent.
pub(crate) type Parentage = (u64, u64);

/// Each member that has a parent. Siblings come in the engine's order.
pub(crate) fn parentages<W: Engine>(world: &W, is_member: impl Fn(u64) -> bool) -> Vec<Parentage> {
    let mut found = Vec::new();
    for parent in world.__parents().into_iter().filter(|&parent| is_member(number::<W>(parent))) {
        let mut pending = Vec::from_iter(world.__children(parent).into_iter().rev());
        while let Some(child) = pending.pop() {
            if is_member(number::<W>(child)) {
                found.push((number::<W>(child), number::<W>(parent)));
            } else {
                pending.extend(world.__children(child).into_iter().rev());
            }
        }
    }
    found
}

/// The same, as if each child had a handle to its parent.
pub(crate) fn links<W: Engine>(world: &W, is_member: impl Fn(u64) -> bool) -> Vec<Link> {
    let link = |(child, parent)| Link { from: AnyEntity(child), label: 0, to: AnyEntity(parent) };
    parentages(world, is_member).into_iter().map(link).collect()
}

/// Gives the members these parents, and no others. One that has the right parent is not touched.
pub(crate) fn put_back<W: Engine>(world: &mut W, wanted: &[Parentage], is_member: impl Fn(u64) -> bool) {
    let mut surplus = HashSet::<_>::from_iter(parentages(world, is_member));
    let lacking = Vec::from_iter(wanted.iter().filter(|pair| !surplus.remove(*pair)));
    let mut surplus = Vec::from_iter(surplus);
    surplus.sort_unstable();
    surplus.into_iter().for_each(|(child, _)| world.__set_parent(handle::<W>(child), None));
    for &(child, parent) in lacking {
        world.__set_parent(handle::<W>(child), Some(handle::<W>(parent)));
    }
}
