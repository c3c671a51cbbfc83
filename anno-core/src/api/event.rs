//! A shortcut for writing the commonest events, whose fields are all numbers, booleans and strings.

use crate::Reflect;
use crate::erased::View;
use crate::shape::Layout;
use crate::write::Sink;

/// Writes the fields of a struct, or of an enum's variant, as a map with nothing around it.
///
/// Starting a writer costs more than the rest of such an event. Where one of its rules might apply, this
/// gives `None`, and what the sink has been sent until then must be thrown away.
#[inline(always)]
pub fn write_plain_fields<T: Reflect>(value: &T, mut sink: impl Sink) -> Option<()> {
    let View::Compound(compound) = value.__view() else { return None };
    let fields =
        Some(compound.fields()).filter(|it| it.layout() == Layout::Named && !it.is_written_with_care)?;
    sink.begin_map();
    for (index, field) in fields.declared().iter().enumerate() {
        (field.has_key() && !field.takes_empty_as_none() && sink.includes(field)).then_some(())?;
        sink.field(field).ok()?;
        match compound.part(index)?.into_plain()?.__erased() {
            View::Bool(value) => sink.bool(value),
            View::Int(value) => sink.int(value).ok()?,
            View::F32(value) if value.is_finite() => sink.f32(value),
            View::F64(value) if value.is_finite() => sink.f64(value),
            View::Str(text) => sink.str(text),
            _ => return None,
        }
    }
    sink.end_map();
    Some(())
}
