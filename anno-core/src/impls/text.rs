//! `Reflect` for any type that has `FromStr` and `Display`, through the wrapper [`Text`].

use alloc::{boxed::Box, format, string::String};
use core::fmt::{self, Display, Write};
use core::ops::{Deref, DerefMut};
use core::str::FromStr;

use crate::__private::{CompoundRef, Driver, HasFields, Part, TextForm};
use crate::erased::View;
use crate::log::Draft;
use crate::read::Reader;
use crate::shape::{Field, Fields, Mode, Shape};
use crate::visit::{FieldVisitor, Visitor};
use crate::{ProblemKind, Reflect, StandIn, words};

/// Reflects a type from another crate by its `FromStr` and `Display`, as a field's type or as its stand-in.
///
/// Every backend sees the text that `Display` gives, and so does the checksum. Writing fails if that
/// text does not parse. As a stand-in it needs `T: Clone`.
///
/// ```
/// use anno::{Reflect, Text};
/// use std::net::{Ipv4Addr, SocketAddr};
///
/// #[derive(Reflect, Debug)]
/// struct Lobby {
///     #[anno(required, with = Text<SocketAddr>)]
///     host: SocketAddr,
///     banned: Vec<Text<Ipv4Addr>>,
/// }
///
/// let lobby: Lobby = anno::json::from_str(r#"{"host": "192.0.2.1:34197", "banned": ["192.0.2.7"]}"#)?;
/// assert_eq!((lobby.host.port(), lobby.banned[0].octets()[3]), (34197, 7));
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<T: HasText>(pub T);

/// What `Text` needs. As a bound on the struct itself, it gives one error where those on impls give several.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in `Text`",
    label = "`Text` needs `FromStr` and `Display`, and a `FromStr::Err` that has `Display`",
    note = "for a type that has serde's impls, write `Serde<{Self}>`; for any other, write a `StandIn`"
)]
pub trait HasText: FromStr<Err: Display> + Display + 'static {}

#[diagnostic::do_not_recommend]
impl<T: FromStr<Err: Display> + Display + 'static> HasText for T {}

impl<T: HasText> From<T> for Text<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: HasText> Deref for Text<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: HasText> DerefMut for Text<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: HasText> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `Text<T>` is a struct with a text form, whose one field is that text. Its shape has no example.
impl<T: HasText> Reflect for Text<T> {
    const SHAPE: &'static Shape = &Shape::text::<Self>(
        "Text",
        "",
        <T as TextForm>::__check,
        &Fields::tuple(&[Field::new("0", <String as Reflect>::__TYPE)]),
    );

    fn __read(reader: &mut Reader<'_>, _: Mode) -> Option<Self> {
        reader.text(Self::SHAPE, |text| T::__parse(text).map(Self).map_err(|reason| misspelt(text, &reason)))
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.text(Self::SHAPE, &self.0, self);
    }

    fn __view(&self) -> View<'_> {
        View::Text(&self.0, CompoundRef::new(Self::SHAPE, self))
    }

    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self> {
        <(String,)>::__build(variant, driver)?.0.parse().ok().map(Self)
    }

    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        visitor.field(&Self::SHAPE.variant_fields(0).declared()[0], &printed(self));
    }

    fn __field(&self, index: usize) -> Option<Part<'_>> {
        (index == 0).then(|| Part::StandIn(Box::new(printed(self)), self))
    }
}

impl<T: HasText> HasFields for Text<T> {}

#[cold]
fn misspelt(text: &str, reason: &str) -> Draft {
    Draft::new(
        ProblemKind::Invalid,
        format!("cannot read {}: {}", words::quoted(text), words::clip(reason, 400)),
    )
}

/// Unlike `to_string`, this does not panic if `Display` fails. Writing reports that.
fn printed(value: &dyn Display) -> String {
    let mut text = String::new();
    _ = write!(text, "{value}");
    text
}

#[diagnostic::do_not_recommend]
impl<T: HasText + Clone> StandIn<T> for Text<T> {
    fn from_real(real: &T) -> Self {
        Self(real.clone())
    }

    fn into_real(self) -> Result<T, String> {
        Ok(self.0)
    }
}
