//! From a place in a Rust value to a Lua value.

use anno_core::dynamic::{Form, Place, get_scalar};
use anno_core::shape::Kind;
use anno_core::value::Key;
use anno_core::{AnyRef, Path, Problem, ProblemKind, Report, Segment};
use mlua::{Error, IntoLua, Lua, Result, Value};

use super::metatable::RustValue;
use super::slim::Slim;
use super::{View, replaced, with_segments};

/// The readers' default depth. Without it a script could grow a recursive type past the stack's size.
pub(super) const MAX_DEPTH: usize = 100;

/// What stands at a place, once its owner is no longer borrowed.
enum Found {
    Plain(Value),
    Ref(AnyRef),
    Table,
    Unwritable(Box<Report>),
    Failed(Box<Error>),
}

impl Found {
    #[inline]
    fn at(lua: &Lua, place: &Place<'_>) -> Self {
        match place.form() {
            Form::None => Self::Plain(Value::Nil),
            Form::Text(text) => {
                (&*text).into_lua(lua).map_or_else(|error| Self::Failed(error.into()), Self::Plain)
            }
            Form::Ref(reference) => Self::Ref(reference.clone()),
            Form::List(_) | Form::Table => Self::Table,
            other => (number_or_boolean(other).map_or_else(|| copy(lua, place), Ok))
                .map_or_else(|report| Self::Unwritable(report.into()), Self::Plain),
        }
    }
}

#[inline]
fn number_or_boolean(form: Form<'_>) -> Option<Value> {
    match form {
        Form::Bool(value) => Some(Value::Boolean(value)),
        Form::Float(value) => Some(Value::Number(value)),
        // Whether a larger one fits depends on the Lua, which the writer knows.
        Form::Int(value) => Some(Value::Integer(mlua::Integer::from(i32::try_from(value.to_i64()?).ok()?))),
        _ => None,
    }
}

fn copy(lua: &Lua, place: &Place<'_>) -> std::result::Result<Value, Report> {
    crate::to_value(lua, &place.to_value()?)
}

impl View {
    /// `view[key]`.
    #[inline(always)]
    pub(super) fn get(&self, lua: &Lua, key: &[Segment<'_>; 1]) -> Result<Slim> {
        let mut found = None;
        with_segments(&self.path, key, |path| {
            self.owner
                .read(&mut |root| found = get_scalar(root, path).and_then(number_or_boolean).map(Slim::from))
        })?;
        match found {
            Some(Slim::Integer(value)) => Ok(Slim::Integer(value)),
            Some(Slim::Number(value)) => Ok(Slim::Number(value)),
            Some(Slim::Boolean(value)) => Ok(Slim::Boolean(value)),
            _ => self.get_any(lua, key[0]).map(Slim::from),
        }
    }

    pub(super) fn get_any(&self, lua: &Lua, key: Segment<'_>) -> Result<Value> {
        let (mut found, mut is_prototype) = (Found::Plain(Value::Nil), false);
        let outcome = self.look(|place| {
            let outcome = place.child(key, |child| found = Found::at(lua, child));
            is_prototype =
                matches!(found, Found::Table) && matches!(place.value().shape().kind(), Kind::Prototypes(_));
            outcome.map_err(Box::new)
        })?;
        match (outcome, found) {
            (Ok(_), Found::Plain(value)) => Ok(value),
            (Ok(_), found) => self.child(key, is_prototype)?.present(lua, found),
            (Err(_), _) if let (Segment::Name("name"), Some(name)) = (key, self.prototype_name()) => {
                name.into_lua(lua)
            }
            (Err(report), _) => Err(self.error(report.under(&self.path))),
        }
    }

    /// A plain Lua copy of the whole value.
    pub(super) fn copy(&self, lua: &Lua) -> Result<Value> {
        self.look(|place| copy(lua, place))?.map_err(|report| self.error(report.under(&self.path)))
    }

    /// `#view`, which for a map counts the keys from 1 up, as for a table.
    pub(super) fn len(&self) -> Result<usize> {
        self.look(|place| match place.form() {
            Form::List(len) => len,
            _ => (1..)
                .take_while(|&key| matches!(place.child(Segment::Index(key), |_| ()), Ok(Some(()))))
                .count(),
        })
    }

    pub(super) fn has_fields(&self) -> bool {
        self.look(|place| matches!(place.value().shape().kind(), Kind::Struct(_) | Kind::Enum(_)))
            .unwrap_or(false)
    }

    pub(super) fn keys(&self) -> Result<Vec<Key>> {
        self.look(|place| place.keys())
    }

    /// Whether both name the same Rust value.
    pub(super) fn is(&self, other: &Self) -> Result<bool> {
        let identity =
            |place: &Place<'_>| (std::ptr::from_ref(place.value()).addr(), place.value().shape().id());
        // A stand-in has no lasting address, and neither values of no size nor an enum's parts have
        // one of their own, so the paths must agree too.
        let root = |view: &Self| Self { path: Path::default(), ..view.clone() }.look(identity);
        Ok(self.path == other.path && root(self)? == root(other)?)
    }

    pub(super) fn child(&self, key: Segment<'_>, is_prototype: bool) -> Result<Self> {
        let mut child = Self { is_prototype, ..self.clone() };
        child.path.push(key);
        if child.path.segments().len() > MAX_DEPTH {
            let message = format!("a view cannot go deeper than the limit of {MAX_DEPTH} levels");
            return Err(self.error(Problem::new(ProblemKind::Limit, message).into()));
        }
        Ok(child)
    }

    /// The Lua value for what was found at this view's own place.
    fn present(self, lua: &Lua, found: Found) -> Result<Value> {
        match found {
            Found::Plain(value) => Ok(value),
            Found::Table => RustValue(Self { made_at: replaced::now(), ..self }).into_lua(lua),
            Found::Ref(reference) => self.follow(lua, &reference),
            Found::Unwritable(report) => Err(self.error(report.under(&self.path))),
            Found::Failed(error) => Err(*error),
        }
    }

    fn follow(&self, lua: &Lua, reference: &AnyRef) -> Result<Value> {
        let Some(library) = &self.prototypes else { return reference.name().into_lua(lua) };
        let path = library.catalog()?.0.path_of(reference);
        let Some(path) = path.map_err(|report| self.error(report.under(&self.path)))? else {
            return reference.name().into_lua(lua);
        };
        let prototypes = Some(library.clone());
        Self { owner: library.owner.clone(), path, is_prototype: true, made_at: 0, prototypes }.into_lua(lua)
    }
}

impl IntoLua for View {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let found = self.look(|place| Found::at(lua, place))?;
        self.present(lua, found)
    }
}
