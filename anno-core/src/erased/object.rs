//! Objects: small values of a type with `#[anno(object)]`, which scripts hold whole and not as a copy of their data.

use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};
use core::any::{Any, TypeId};
use core::hash::{Hash, Hasher};

use super::{Dynamic, View, find_layer};
use crate::annotation::ChecksumOmit;
use crate::read::key_from_segment;
use crate::shape::Shape;
use crate::{Reflect, Segment};

/// A type that can be marked `#[anno(object)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an object",
    label = "scripts keep copies of an object, so it must be `Clone`, `Send` and `Sync`",
    note = "add `#[derive(Clone)]`, and hold only plain data such as an id, a `Ref` or an `EntityHandle`"
)]
pub trait ObjectValue: Reflect + Clone + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Reflect + Clone + Send + Sync> ObjectValue for T {}

/// What the shape of an object type can do with its values. Each function expects values of that type.
pub struct ObjectType {
    name: Option<&'static str>,
    share: fn(&dyn Any) -> Option<AnyObject>,
    /// Puts a clone into an `Option` of the type.
    clone_into: fn(&dyn Any, &mut dyn Any),
    gather: fn(&[AnyObject]) -> Box<dyn Dynamic>,
    from_key: fn(Segment<'_>) -> Option<AnyObject>,
}

impl ObjectType {
    /// The functions for `T`, which scripts and saves know by `name`, or else by its name in Rust.
    pub const fn of<T: ObjectValue>(name: Option<&'static str>) -> Self {
        Self {
            name,
            share: |value| Some(AnyObject(Arc::new(value.downcast_ref::<T>()?.clone()))),
            clone_into: |value, slot| {
                if let Some(slot) = slot.downcast_mut() {
                    *slot = value.downcast_ref::<T>().cloned();
                }
            },
            gather: |objects| {
                let values = objects.iter().filter_map(|object| object.value().downcast_ref::<T>());
                Box::new(Vec::from_iter(values.cloned()))
            },
            from_key: |key| Some(AnyObject(Arc::new(key_from_segment::<T>(key).ok()?))),
        }
    }
}

/// Refuses an object type that holds more than its identity, a save and a checksum cover. The derive can see only the
/// type's own fields.
pub fn check_parts(shape: &'static Shape) -> Result<(), String> {
    let omits = |part: &Shape| part.all_fields().any(|field| field.get::<ChecksumOmit>().is_some());
    shape.reachable().into_iter().find(|part| part.skips_data || omits(part)).map_or(Ok(()), |part| {
        Err(format!(
            "the object `{}` holds a `{}`, which has a `{}` field; an object is saved and compared whole, so keep that in the game's state",
            type_name(shape),
            type_name(part),
            if part.skips_data { "skip" } else { "checksum(omit)" },
        ))
    })
}

/// Puts into `slot` a clone of `object`, or of its parent that has this `shape`. Says whether there is either.
pub(crate) fn clone_object(object: &dyn Dynamic, shape: &Shape, slot: &mut dyn Any) -> bool {
    let is_it = |layer: &dyn Dynamic| (layer as &dyn Any).type_id() == shape.id();
    let found = if is_it(object) { Some(object) } else { find_layer(object, &mut { is_it }) };
    found.zip(shape.object).map(|(found, functions)| (functions.clone_into)(found, slot)).is_some()
}

/// An object of any type. It never changes, and clones share its value.
#[derive(Clone)]
pub struct AnyObject(Arc<dyn Dynamic + Send + Sync>);

impl AnyObject {
    /// A copy of `value`, if its type is an object.
    pub fn of(value: &dyn Dynamic) -> Option<Self> {
        (value.shape().object?.share)(value.unboxed())
    }

    /// The object of this type that a map has under `key`.
    pub fn from_key(shape: &Shape, key: Segment<'_>) -> Option<Self> {
        (shape.object?.from_key)(key)
    }

    /// Those of `objects` that have this type, as a `Vec` of it.
    pub fn gather(shape: &Shape, objects: &[Self]) -> Option<Box<dyn Dynamic>> {
        Some((shape.object?.gather)(objects))
    }

    /// The items of a list that [`gather`](Self::gather) has made.
    pub fn scatter(list: &dyn Dynamic) -> Vec<Self> {
        let View::List(list) = list.__erased() else { return Vec::new() };
        list.items().into_iter().filter_map(Self::of).collect()
    }

    /// The game's own value.
    #[inline]
    pub fn value(&self) -> &dyn Dynamic {
        &*self.0
    }

    /// The same, to downcast.
    #[inline]
    pub fn any(&self) -> &dyn Any {
        &*self.0
    }

    /// A copy that `change` has changed.
    #[must_use]
    pub fn changed(&self, change: impl FnOnce(&mut dyn Dynamic)) -> Self {
        let mut copy = Self::of(self.value()).expect("an object has the type of an object");
        change(Arc::get_mut(&mut copy.0).expect("a new copy has one owner"));
        copy
    }

    /// Its [identity](identity_of).
    pub fn identity(&self) -> String {
        identity_of(self.value())
    }
}

/// A text that is the same for two objects only if they are equal. It lasts only as long as the program.
pub fn identity_of(object: &dyn Dynamic) -> String {
    let mut text = String::with_capacity(32);
    append_identity(object, &mut text);
    text
}

/// Appends an object's [identity](identity_of).
pub fn append_identity(object: &dyn Dynamic, text: &mut String) {
    write_fixed(type_number(object.shape().id()), text);
    write_identity(object, text);
}

/// The name that scripts and saves have for a type, such as `Tower` or `Id<Tower>`.
pub fn type_name(shape: &Shape) -> String {
    let arguments: Vec<_> = shape.arguments().iter().map(|argument| type_name(argument.get())).collect();
    let name = shape.object.and_then(|object| object.name).unwrap_or(shape.name());
    if arguments.is_empty() { name.into() } else { format!("{name}<{}>", arguments.join(", ")) }
}

/// A number for a type, which is as good as unique in one program.
#[inline]
pub fn type_number(id: TypeId) -> u64 {
    struct Folded(u64);

    impl Hasher for Folded {
        fn write(&mut self, bytes: &[u8]) {
            bytes.iter().for_each(|byte| self.0 = self.0.rotate_left(8) ^ u64::from(*byte));
        }

        fn write_u64(&mut self, number: u64) {
            self.0 ^= number;
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut hasher = Folded(0);
    id.hash(&mut hasher);
    hasher.finish()
}

/// For a number that differs between peers. Work is counted by the length of an identity, which therefore must not.
fn write_fixed(number: u64, text: &mut String) {
    let digits: [u8; 10] = core::array::from_fn(|place| (number >> (7 * place)) as u8 & 127);
    text.push_str(str::from_utf8(&digits).expect("seven bits are ASCII"));
}

/// Six bits to an ASCII character. The seventh says that more follow.
fn write_number(mut number: u128, text: &mut String) {
    while number >= 64 {
        text.push(char::from(number as u8 & 63 | 64));
        number >>= 6;
    }
    text.push(char::from(number as u8));
}

/// A mark tells the sorts of value apart, since a free-form value has no fixed type.
fn write_identity(value: &dyn Dynamic, text: &mut String) {
    let mut begin = |mark: char, number: u128| {
        text.push(mark);
        write_number(number, text);
    };
    match value.__erased() {
        View::None => begin('-', 0),
        View::Bool(value) => begin('b', value.into()),
        View::Int(value) => begin('i', u128::from_le_bytes(value.to_le_bytes())),
        View::F32(value) => begin('f', value.to_bits().into()),
        View::F64(value) => begin('f', value.to_bits().into()),
        View::Char(value) => begin('c', u32::from(value).into()),
        View::Flags(bits) => begin('i', bits.into()),
        View::Entity(entity) => write_fixed(entity.0, text),
        View::Str(string) | View::Unwritable(string) => {
            begin('s', string.len() as u128);
            text.push_str(string);
        }
        View::Ref(reference) => {
            begin('s', reference.name().len() as u128);
            text.push_str(reference.name());
        }
        View::Some(inner) => {
            text.push('+');
            write_identity(inner, text);
        }
        View::Pointer(inner) => write_identity(inner, text),
        View::Compound(compound) | View::Text(_, compound) => {
            begin('v', compound.variant_index() as u128);
            compound.parts().for_each(|(_, part)| write_identity(&*part, text));
        }
        View::List(list) => {
            begin('l', list.count() as u128);
            list.items().into_iter().for_each(|item| write_identity(item, text));
        }
        View::Map(map) => {
            let entries = map.entries();
            begin('m', entries.len() as u128);
            entries.into_iter().flat_map(<[_; 2]>::from).for_each(|part| write_identity(part, text));
        }
    }
}
