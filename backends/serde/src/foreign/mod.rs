//! Reflects a type that has only serde's impls, by converting it to and from a free-form [`Value`].

mod from_value;
mod to_value;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use anno_core::__private::{Mode, Reader, View, ViewMut};
use anno_core::shape::Shape;
use anno_core::visit::Visitor;
use anno_core::{Reflect, StandIn, Value};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;

/// Reflects a type from another crate by its `Serialize` and `Deserialize`, as a field's type or as its
/// stand-in.
///
/// Every backend sees the free-form [`Value`] that `Serialize` gives, and so does the checksum. Tools
/// cannot describe what is inside, and reading stops at the first problem there. A key that the type
/// would ignore is an error. As a stand-in it needs `T: Clone`.
///
/// ```
/// #[derive(serde::Serialize, serde::Deserialize, Clone, Debug, Default)]
/// struct Curve {
///     points: Vec<(f32, f32)>,
/// }
///
/// #[derive(anno::Reflect, Debug)]
/// struct Engine {
///     #[anno(with = anno::Serde<Curve>)]
///     torque: Curve,
/// }
///
/// let engine: Engine = anno::json::from_str(r#"{"torque": {"points": [[0, 0.5]]}}"#)?;
/// assert_eq!(engine.torque.points, [(0.0, 0.5)]);
///
/// let report = anno::json::from_str::<Engine>(r#"{"torque": {"points": [[0, true]]}}"#).unwrap_err();
/// assert!(report.to_string().starts_with("torque: at points[0][1]: expected f32, found boolean `true`"));
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serde<T: HasSerde>(pub T);

/// What `Serde` needs. As a bound on the struct itself, it gives one error where those on impls give several.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in `Serde`",
    label = "`Serde` needs `Serialize`, and a `Deserialize` that borrows nothing",
    note = "the type's crate may have a `serde` feature; otherwise write `Text<{Self}>` or a `StandIn`"
)]
pub trait HasSerde: Serialize + DeserializeOwned + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + 'static> HasSerde for T {}

impl<T: HasSerde> From<T> for Serde<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: HasSerde> Deref for Serde<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: HasSerde> DerefMut for Serde<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

anno_core::__reflect_through!([T: HasSerde] Serde<T>, "Serde", Serialized<T>);

#[diagnostic::do_not_recommend]
impl<T: HasSerde + Clone> StandIn<T> for Serde<T> {
    fn from_real(real: &T) -> Self {
        Self(real.clone())
    }

    fn into_real(self) -> Result<T, String> {
        Ok(self.0)
    }
}

/// What backends see of a `Serde<T>`: its value, or why it has none.
struct Serialized<T>(Result<Value, String>, PhantomData<T>);

impl<T: 'static> Reflect for Serialized<T> {
    const SHAPE: &'static Shape = Value::SHAPE;

    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        Value::__read(reader, mode).map(|value| Self(Ok(value), PhantomData))
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        match &self.0 {
            Ok(value) => visitor.value(value),
            Err(reason) => visitor.__unwritable(reason),
        }
    }

    fn __view(&self) -> View<'_> {
        self.0.as_ref().map_or_else(|reason| View::Unwritable(reason), |value| View::Pointer(value))
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        self.0.as_mut().map_or(ViewMut::Leaf, |value| ViewMut::Inner(value))
    }
}

impl<T: HasSerde> StandIn<Serde<T>> for Serialized<T> {
    fn from_real(real: &Serde<T>) -> Self {
        let value = real.0.serialize(to_value::ToValue);
        Self(value.map_err(|error| format!("its `Serialize` failed: {error}")), PhantomData)
    }

    fn into_real(self) -> Result<Serde<T>, String> {
        T::deserialize(from_value::FromValue(&self.0?)).map(Serde).map_err(|error| error.to_string())
    }
}
