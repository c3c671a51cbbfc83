//! Takes what a handler has changed in its table back into the event.

use anno_core::__private::edit::{Change, edit};
use anno_core::__private::words::quoted;
use anno_core::dynamic::Dynamic;
use anno_core::suggest;
use anno_lua::__private::{SCRIPT_OPTIONS, error_text, read_from_script};
use anno_lua::mlua::{self, Value};
use anno_mods::Diagnostic;

use super::Controls;
use crate::events::EventKind;

impl Controls {
    /// `answer` is what `asking` in `tasks.lua` has given. After an error, the event is as it was.
    pub(super) fn take_answer(
        &self,
        kind: &EventKind,
        event: &mut dyn Dynamic,
        answer: Value,
    ) -> Result<(), Diagnostic> {
        // Many other games take `false` for a veto, so a modder must learn that it is none here.
        let Value::Table(changes) = &answer else {
            let message =
                format!("this handler has returned false, which does not stop the event {:?}", kind.name);
            return Err(with_writable_fields(Diagnostic::error(message), kind));
        };
        let failed = |error: mlua::Error| Diagnostic::error(error_text(&error));
        for entry in changes.pairs::<Value, Value>() {
            check_is_writable(kind, &entry.map_err(failed)?.0)?;
        }
        let (options, path) = (SCRIPT_OPTIONS.catalog(self.mods.catalog.clone()), kind.path.as_slice());
        let outcome = read_from_script(self.lua(), &answer, &options, &mut |source| {
            edit(event, path, 1, Change::SetEach(source), &options).map(drop)
        });
        let refused =
            |report| Diagnostic::error(format!("this handler has left a wrong value in its event: {report}"));
        outcome.map_err(failed)?.map_err(refused)
    }
}

fn check_is_writable(kind: &EventKind, key: &Value) -> Result<(), Diagnostic> {
    let name =
        key.as_string().map_or_else(|| format!("<{}>", key.type_name()), |name| name.to_string_lossy());
    let field = kind.fields.iter().find(|field| field.key() == name);
    if field.is_some_and(|field| field.is_writable()) {
        return Ok(());
    }
    let why = if field.is_some() { "where that is read-only" } else { "which has no such field" };
    let error = Diagnostic::error(format!(
        "this handler has set {} in the event {:?}, {why}",
        quoted(&name),
        kind.name
    ));
    let closest = suggest(&name, writable_fields(kind)).filter(|_| field.is_none());
    Err(with_writable_fields(error.suggest(closest), kind))
}

fn writable_fields(kind: &EventKind) -> impl Iterator<Item = &str> {
    kind.fields.iter().filter(|field| field.is_writable()).map(|field| field.key())
}

fn with_writable_fields(error: Diagnostic, kind: &EventKind) -> Diagnostic {
    error.note(format!("handlers can change `{}`", Vec::from_iter(writable_fields(kind)).join("`, `")))
}
