//! The quick way to a value behind a view. It makes no Lua calls while the value is borrowed.
//!
//! An owner or a store is handed a [`Probe`] or an [`Assignment`], and shows it the value with its type. So a
//! struct's own fields are reached by code that is compiled for that struct.

use anno_core::__private::edit::{
    part, part_mut, set_field, set_plain, shallow, shallow_field, shallow_named, shallow_part,
};
use anno_core::dynamic::Dynamic;
use anno_core::read::Token;
use anno_core::shape::Layout;
use anno_core::{Reflect, Segment};

use super::anchor::Anchor;
use super::glance::{Seen, TextBuffer};
use super::node::Node;
use crate::address::Fate;
use crate::origin::{Origin, Root, Values};

/// What is to be found out about a view's value.
#[derive(Clone, Copy)]
pub(super) enum Question<'a> {
    /// What stands under this name.
    Named(&'a [u8]),
    /// What stands under this number.
    Numbered(i64),
    /// What the value itself is.
    Whole,
    /// The same, but a struct is told from other tables.
    WholeOrStruct,
}

/// A script's read, on its way to the value.
pub struct Probe<'a> {
    /// The view that is asked about, unless it shows all of the value.
    part: Option<&'a Node>,
    question: Question<'a>,
    text: &'a mut TextBuffer,
    seen: Seen,
}

impl Probe<'_> {
    /// Finds the answer in the owner's value, or in the component.
    #[inline(always)]
    pub fn look<T: Reflect>(&mut self, root: &T) {
        if let (None, Question::Named(name)) = (self.part, self.question)
            && let Some(seen) = shallow_field(
                root,
                name,
                #[inline(always)]
                |found| Seen::of(found, self.text),
            )
        {
            self.seen = seen;
        } else {
            self.look_erased(root);
        }
    }

    #[inline(never)]
    pub(crate) fn look_erased(&mut self, root: &dyn Dynamic) {
        let Some(value) = self.part.map_or(Some(root), |node| within(root, node)) else { return };
        let is_struct =
            || value.shape().fields().is_some_and(|it| matches!(it.layout(), Layout::Named | Layout::Unit));
        self.seen = match self.question {
            Question::Named(name) => shallow_named(
                value,
                name,
                #[inline(always)]
                |found| Seen::of(found, self.text),
            ),
            Question::Numbered(index) => Seen::of(shallow_part(value, Segment::Index(index)), self.text),
            Question::WholeOrStruct if is_struct() => Seen::Struct,
            Question::Whole | Question::WholeOrStruct => Seen::of(shallow(value), self.text),
        };
    }

    #[inline(always)]
    fn send(mut self, anchor: &Anchor<Origin>, root: Root) -> Seen {
        match anchor.value().as_deref().map(|origin| &origin.values) {
            Some(Values::Owner(owner)) => owner.__probe(&mut self),
            Some(Values::Store(store)) => store.probe(root.entity, root.component, &mut self),
            None => {}
        }
        self.seen
    }

    /// Says that the entity lacks the component, or no longer exists.
    #[inline]
    pub fn find_no_component(&mut self) {
        self.seen = Seen::NoComponent;
    }

    /// Leaves the read to the general way, which gives the error.
    pub(crate) fn decline(&mut self) {
        self.seen = Seen::Declined;
    }
}

/// A script's write of a scalar, on its way to the value.
pub struct Assignment<'a> {
    /// The view whose field is set, unless it shows all of the value.
    part: Option<&'a Node>,
    name: &'a [u8],
    value: &'a Token<'a>,
    is_done: bool,
}

impl Assignment<'_> {
    /// Changes the owner's value or the component, and says whether it has.
    #[inline(always)]
    pub fn apply<T: Reflect>(&mut self, root: &mut T) -> bool {
        if self.part.is_none()
            && let Some(is_done) = set_field(root, self.name, self.value)
        {
            self.is_done = is_done;
            return is_done;
        }
        self.apply_erased(root)
    }

    #[inline(never)]
    pub(crate) fn apply_erased(&mut self, root: &mut dyn Dynamic) -> bool {
        let holder = if let Some(node) = self.part { within_mut(root, node) } else { Some(root) };
        let Some(holder) = holder else { return false };
        self.is_done = set_plain(holder, self.name, self.value);
        self.is_done
    }
}

/// `node`, if it is a part of another view.
#[inline(always)]
fn as_part(node: &Node) -> Option<&Node> {
    node.outer().and(Some(node))
}

/// The value within `root` of a view that is a part of another.
fn within<'a>(root: &'a dyn Dynamic, node: &Node) -> Option<&'a dyn Dynamic> {
    part(node.outer().and_then(as_part).map_or(Some(root), |outer| within(root, outer))?, node.key())
}

/// As [`within`], for a change that needs no check on the way.
fn within_mut<'a>(root: &'a mut dyn Dynamic, node: &Node) -> Option<&'a mut dyn Dynamic> {
    let outer = node.outer().and_then(as_part);
    part_mut(if let Some(outer) = outer { within_mut(root, outer)? } else { root }, node.key())
}

/// Asks about one of an anchor's values.
#[inline(always)]
pub(super) fn ask_root(
    anchor: &Anchor<Origin>,
    root: Root,
    question: Question<'_>,
    text: &mut TextBuffer,
) -> Seen {
    Probe { part: None, question, text, seen: Seen::Declined }.send(anchor, root)
}

/// Asks about a view's value.
#[inline(always)]
pub(super) fn ask(node: &Node, question: Question<'_>, text: &mut TextBuffer) -> Seen {
    let fate = node.worst_fate();
    if fate == Fate::Removed {
        return Seen::Declined;
    }
    match (Probe { part: as_part(node), question, text, seen: Seen::Declined })
        .send(node.anchor(), node.root())
    {
        // The part belongs below the node that has taken the place of the replaced one.
        seen if fate == Fate::Replaced && seen.is_table() => Seen::Declined,
        seen => seen,
    }
}

/// Sets a view's field, or changes nothing and gives `false`.
///
/// An owner that refuses does so again the general way, where the error gets its path.
#[inline(always)]
pub(super) fn set(node: &Node, name: &[u8], value: &Token<'_>) -> bool {
    let Some(origin) = node.anchor().value().filter(|_| node.worst_fate() != Fate::Removed) else {
        return false;
    };
    let (mut assignment, root) =
        (Assignment { part: as_part(node), name, value, is_done: false }, node.root());
    match &origin.values {
        Values::Owner(owner) => owner.__set_field(&mut assignment),
        Values::Store(store) => store.assign(root.entity, root.component, &mut assignment),
    }
    assignment.is_done
}
