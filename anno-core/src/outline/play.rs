//! The events, functions and components that a game offers to scripts, for tools that describe them beside its data.

use alloc::vec::Vec;

use super::Syntax;
use crate::api::{Function, Parameter};
use crate::shape::{Shape, Variant};

/// The types of a game's script interface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Play {
    /// The enum of events. It is `None` for a game whose scripts handle no events.
    pub events: Option<&'static Shape>,
    /// The functions of `game`.
    pub functions: &'static [Function],
    /// The doc comment of their `impl` block.
    pub docs: &'static str,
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
    /// The functions of `game`.
    pub functions: Vec<FunctionOutline>,
    /// The struct of components.
    pub components: Option<Syntax>,
}

/// One function of `game`.
#[derive(Debug)]
pub struct FunctionOutline {
    /// The function as declared.
    pub function: &'static Function,
    /// Each parameter, and what it takes.
    pub parameters: Vec<(&'static Parameter, Passed)>,
    /// What it gives, if anything.
    pub result: Option<Passed>,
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
}
