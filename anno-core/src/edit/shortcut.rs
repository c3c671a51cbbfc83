//! A script's commonest read and write: a number or boolean that only struct fields lead to.
//!
//! Neither reports anything. Where one declines, the general function gives the result or the error.

use super::Form;
use super::place::scalar;
use crate::erased::{Dynamic, PartMut, View, ViewMut};
use crate::read::{Reader, State, Token};
use crate::shape::{Fields, Found, Layout, Mode, Shape};
use crate::{Options, Segment};

#[inline(always)]
fn find(shape: &Shape, key: &Segment<'_>) -> Option<(&'static Fields, Found)> {
    let (Some(fields), Segment::Name(name)) = (shape.fields(), key) else { return None };
    if fields.layout() == Layout::Named { Some((fields, fields.find(name.as_bytes())?)) } else { None }
}

/// A shortcut for [`inspect`](super::inspect): the number or boolean at `path`, or `None` to ask that.
#[inline]
pub fn get_scalar(root: &dyn Dynamic, path: &[Segment<'_>]) -> Option<Form<'static>> {
    let mut value = root;
    for key in path {
        let View::Compound(compound) = &value.__erased() else { return None };
        value = compound.slot(find(compound.shape, key)?.1.slot)?.into_plain()?;
    }
    scalar(value.__erased())
}

/// A shortcut for [`edit`](super::edit()): sets the value at `path`, or changes nothing and gives `None` to ask that.
#[inline]
pub fn set_scalar(root: &mut dyn Dynamic, path: &[Segment<'_>], token: &mut Token<'_>) -> Option<()> {
    let (mut value, mut mode) = (root, None);
    for key in path {
        let shape = value.shape();
        let (fields, Found { field, slot, lenient }) = find(shape, key)?;
        let is_inherited = slot >= fields.declared().len();
        if is_inherited || field.check.is_some() || shape.is_validated() || fields.validated_parents {
            return None;
        }
        let ViewMut::Compound(compound) = value.__erased_mut() else { return None };
        let PartMut::Plain(part) = compound.__field_mut(slot)? else { return None };
        (value, mode) = (part, Some(field.mode.lenient_if(lenient)));
    }
    let mode = mode?;
    if let ViewMut::Number(number) = value.__erased_mut()
        && number.set(token)
    {
        return Some(());
    }
    read_into(value, token, mode)
}

#[inline(never)]
fn read_into(value: &mut dyn Dynamic, token: &mut Token<'_>, mode: Mode) -> Option<()> {
    let mut state = State::new(const { &Options::new() });
    value.__assign(&mut Reader::new(token, &mut state), mode, false).map(drop)
}
