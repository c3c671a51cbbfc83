//! One `#[anno::api]` block as a constant. The game's main block leads to all the others through `include`.

use super::function::Function;
use crate::Reflect;
use crate::any_entity::AnyEntity;
use crate::shape::Shape;

/// Where scripts find a function or a property.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Owner {
    /// In a table, by its path from the game's own: `""` for `game`, and `"map"` for `game.map`.
    Table(&'static str),
    /// On each object of this type, and of each object type that flattens it.
    Object(&'static Shape),
    /// On each view of this type, such as a component or a prototype, and of each type that flattens it.
    View(&'static Shape),
    /// On each entity.
    Entity,
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Table(a), Self::Table(b)) => a == b,
            (Self::Object(a), Self::Object(b)) | (Self::View(a), Self::View(b)) => a.id() == b.id(),
            (Self::Entity, Self::Entity) => true,
            _ => false,
        }
    }
}

/// The owner of the methods that are called on a `T`.
pub fn owner_of<T: Reflect>() -> Owner {
    let is_entity = |shape: &Shape| shape.id() == AnyEntity::SHAPE.id();
    match T::SHAPE {
        shape if shape.is_object() => Owner::Object(shape),
        shape if shape.name() == "EntityHandle" && shape.reachable().into_iter().any(is_entity) => {
            Owner::Entity
        }
        shape => Owner::View(shape),
    }
}

/// What one `impl` block declares.
#[allow(missing_docs)]
pub struct Block {
    pub owner: fn() -> Owner,
    pub docs: &'static str,
    pub functions: &'static [Function],
    pub getters: &'static [Function],
    pub setters: &'static [Function],
    pub includes: &'static [&'static Block],
}

/// Names a block that the API of the game `G` can include.
#[diagnostic::on_unimplemented(
    message = "`{Self}` names no block of functions for `{G}`",
    label = "`include` takes the `part` of a block, or the type of a block that has `game`",
    note = "write `#[anno::api(game = {G})]` on an `impl {Self}` block"
)]
pub trait Part<G> {
    /// The block.
    const BLOCK: &'static Block;
}

/// The game's type implements this once for each function and property, by a hash of its name. So a name that two
/// blocks give is a conflict of two impls, which rustc shows with both places.
pub trait NameIsGivenOnce<Owner, const NAME: u64> {}

/// Stands for a table in [`NameIsGivenOnce`], by a hash of its path.
pub struct InTable<const PATH: u64>;
