//! The events, functions and components that a game offers to scripts, for tools that describe them beside its data.

use alloc::{string::String, vec::Vec};

use super::{NamedType, Outline, Syntax};
use crate::api::{Function, Interface, Owner, Parameter};
use crate::shape::{Shape, Variant};

/// The types of a game's script interface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Play {
    /// The enum of events. It is `None` for a game whose scripts handle no events.
    pub events: Option<&'static Shape>,
    /// Makes the description of `game` and of the types' methods.
    pub interface: Option<fn() -> Interface>,
    /// The struct of components, if scripts can reach entities.
    pub components: Option<&'static Shape>,
}

/// The syntax of all that is in a [`Play`].
#[derive(Debug, Default)]
pub struct PlayOutline {
    /// What was declared.
    pub declared: Play,
    /// Each event, and what its handlers get.
    pub events: Vec<(&'static Variant, Syntax)>,
    /// `game`, the tables inside it, and the types that have methods or properties.
    pub groups: Vec<GroupOutline>,
    /// The struct of components.
    pub components: Option<Syntax>,
}

/// The functions and properties of one table or type.
#[derive(Debug)]
pub struct GroupOutline {
    /// Where scripts find them.
    pub owner: Owner,
    /// What messages call the owner, such as `game.map`.
    pub name: String,
    /// The doc comments of its `impl` blocks.
    pub docs: String,
    /// A table's functions, or a type's methods.
    pub functions: Vec<FunctionOutline>,
    /// Its properties.
    pub properties: Vec<PropertyOutline>,
}

/// One computed property.
#[derive(Debug)]
pub struct PropertyOutline {
    /// The function that reads it, which has its name and its doc comment.
    pub getter: &'static Function,
    /// What reading it gives.
    pub value: Passed,
    /// The function that assigns it, unless it is read-only.
    pub setter: Option<FunctionOutline>,
}

/// One function or method.
#[derive(Debug)]
pub struct FunctionOutline {
    /// The function as declared.
    pub function: &'static Function,
    /// Each parameter, and what it takes.
    pub parameters: Vec<(&'static Parameter, Passed)>,
    /// What it gives.
    pub results: Vec<Passed>,
}

/// An argument or a result.
#[derive(Debug)]
pub enum Passed {
    /// A value that follows the reading and writing rules, or an entity.
    Data(Syntax),
    /// An opaque handle, by the name of its type.
    Handle(&'static str),
}

impl PlayOutline {
    /// Whether the game has scripts that handle events.
    pub fn has_control_scripts(&self) -> bool {
        self.declared.events.is_some()
    }

    /// The methods and properties that a type declares itself.
    pub fn members_of(&self, named: &NamedType) -> Option<&GroupOutline> {
        let is_it = |shape: &Shape| shape.id() == named.shape.id();
        self.groups
            .iter()
            .find(|group| matches!(group.owner, Owner::Object(it) | Owner::View(it) if is_it(it)))
    }

    /// The types whose methods and properties a type also has: those that it flattens or wraps.
    pub fn parents_with_members(&self, outline: &Outline, named: &NamedType) -> Vec<usize> {
        let mut parents = named.parents.clone();
        let mut wrapped = &named.syntax;
        while let Syntax::Named(index) = *wrapped
            && !parents.contains(&index)
        {
            parents.push(index);
            parents.extend(&outline.types()[index].parents);
            wrapped = &outline.types()[index].syntax;
        }
        parents.retain(|&parent| self.members_of(&outline.types()[parent]).is_some());
        parents.sort_unstable();
        parents.dedup();
        parents
    }
}
