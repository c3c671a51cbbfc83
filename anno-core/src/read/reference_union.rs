//! An untagged enum of references, whose variant is the first kind that has the name.

use alloc::string::String;

use super::{Reader, References, State, Token};
use crate::erased::Dynamic;
use crate::log::Draft;
use crate::shape::{Mode, Shape};
use crate::{Options, Report};

/// What is known of the name that a union of references is being read from.
pub(super) enum Landing {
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
    pub(super) fn landing(&mut self, shape: &'static Shape) -> Landing {
        match self.state.references {
            References::Unchecked if self.state.options.catalog.is_none() => Landing::Unknown,
            References::Landing(target) => Landing::In(target),
            _ => self.look_up(shape),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, shape: &'static Shape) -> Landing {
        let targets = shape.reference_targets();
        let mark = self.source.mark();
        let name = self.source.value().as_text().filter(|_| targets.len() > 1).map(String::from);
        self.source.rewind(mark);
        let Some(name) = name else { return Landing::Unknown };
        let picked = match (&mut self.state.references, &self.state.options.catalog) {
            (References::Checking(directory), _) => directory.pick(&name, &targets),
            (_, Some(catalog)) => catalog.pick(&name, &targets),
            _ => return Landing::Unknown,
        };
        picked.map_or_else(Landing::Nowhere, Landing::In)
    }
}

/// Makes `union` the variant that refers to `name` among the prototypes of type `target`.
pub(super) fn land(union: &mut dyn Dynamic, name: &str, target: &'static Shape) -> Result<(), Report> {
    let (mut source, mut state) = (Token::Str(name), State::new(const { &Options::new() }));
    state.references = References::Landing(target);
    let landed = union.__assign(&mut Reader::new(&mut source, &mut state), Mode::PLAIN, false);
    landed.map(drop).ok_or_else(|| state.finish(&mut source))
}
