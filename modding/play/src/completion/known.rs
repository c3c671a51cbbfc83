//! What is known of an expression without running it, and the names that can follow it.

use anno_core::__private::api::{lineage, outer_table};
use anno_core::__private::edit::{Form, Place, inspect};
use anno_core::api::{Function, Group, Interface, Owner, ValueType};
use anno_core::shape::{Kind, Shape};
use anno_core::{Path, Segment};
use anno_ecs::__private::WORLD_METHODS;
use anno_lua::__private::Kept;
use anno_lua::mlua::{Lua, Table, Value};

use crate::controls::Mods;
use crate::events::Events;

/// How many tables are followed along `__index`.
const LONGEST_CHAIN: usize = 16;

pub(super) enum Known {
    Table(Table),
    /// `game`, or a table in it, by its path from there.
    GameTable(&'static str),
    /// A part of the prototypes.
    Data(Path),
    /// Any value of this type.
    Type(&'static Shape),
    Entity,
    World,
    Function(&'static Function),
    WorldMethod(&'static str),
    OnEvent,
    Text,
}

/// What one mod's line can reach.
pub(crate) struct Scope<'a> {
    pub(crate) lua: &'a Lua,
    pub(crate) globals: &'a Table,
    pub(crate) mods: &'a Mods,
    pub(crate) events: &'a Events,
    pub(crate) interface: Interface,
}

impl Scope<'_> {
    pub(super) fn globals(&self) -> Known {
        Known::Table(self.globals.clone())
    }

    /// The names that can follow a dot.
    pub(super) fn fields(&self, known: &Known) -> Vec<String> {
        let mut names = match known {
            Known::Table(table) => keys_of(table, |_| true),
            Known::GameTable(path) => {
                let inner = self.inner_tables(path).map(|(name, _)| name.into());
                inner.chain(self.function_names(known)).collect()
            }
            Known::Data(path) => {
                let keys = self.look(path, |place| place.keys()).unwrap_or_default();
                keys.iter().filter(|key| key.as_int().is_none()).map(|key| key.as_str().into()).collect()
            }
            Known::Type(shape) if !shape.is_object() => field_names(shape),
            Known::Entity => self.component_names(),
            _ => Vec::new(),
        };
        names.extend(
            self.groups(known).iter().flat_map(|group| group.properties()).map(|it| it.name().into()),
        );
        names
    }

    /// The names that can follow a colon.
    pub(super) fn methods(&self, known: &Known) -> Vec<String> {
        match known {
            Known::Table(table) => keys_of(table, Value::is_function),
            Known::World => WORLD_METHODS.map(String::from).into(),
            Known::Text => {
                self.lua.globals().raw_get("string").map_or(Vec::new(), |it| keys_of(&it, |_| true))
            }
            _ => self.function_names(known),
        }
    }

    /// The strings that a function takes as its argument at `index`, if they can be listed.
    pub(super) fn arguments(&self, function: &Known, index: usize) -> Vec<String> {
        let parameter = match function {
            Known::Function(function) => function.parameters().get(index).map(|it| it.value_type()),
            Known::OnEvent if index == 0 => {
                return self.events.kinds.iter().map(|kind| kind.name.into()).collect();
            }
            Known::WorldMethod("find" | "add" | "remove") => return self.component_names(),
            _ => None,
        };
        let Some(ValueType::Reflected(shape)) = parameter else { return Vec::new() };
        match without_option(shape).kind() {
            Kind::Enum(choices) => choices.variants().iter().map(|variant| variant.name().into()).collect(),
            Kind::Ref(target) => {
                let mut kinds = anno_core::kinds(&*self.mods.data);
                kinds.retain(|kind| {
                    kind.shape().families().iter().any(|family| family.id() == target.get().id())
                });
                kinds.iter().flat_map(|kind| kind.iter().map(|(name, _)| name.into())).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn result(&self, function: &Known) -> Option<Known> {
        match function {
            Known::Function(function) => match *function.results().first()? {
                ValueType::Reflected(shape) => Some(of_type(shape)),
                ValueType::Handle { name: "Entity", .. } => Some(Known::Entity),
                _ => None,
            },
            Known::WorldMethod("spawn") => Some(Known::Entity),
            _ => None,
        }
    }

    /// What `known[literal]` is, for the source of a string or an integer.
    pub(super) fn index(&self, known: &Known, literal: &str) -> Option<Known> {
        match literal.parse() {
            Ok(index) => self.part(known, Segment::Index(index)),
            Err(_) => self.field(known, literal.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?),
        }
    }

    pub(super) fn field(&self, known: &Known, name: &str) -> Option<Known> {
        for group in self.groups(known) {
            if let Some(function) = group.functions().iter().find(|it| it.name() == name) {
                return Some(Known::Function(function));
            } else if let Some(property) = group.properties().iter().find(|it| it.name() == name) {
                let value = self.result(&Known::Function(property.getter()))?;
                return Some(if let Known::Type(shape) = value { followed(shape) } else { value });
            }
        }
        match known {
            Known::Table(table) if table == self.globals && name == "game" => Some(Known::GameTable("")),
            Known::GameTable(path) => {
                self.inner_tables(path).find(|it| it.0 == name).map(|it| Known::GameTable(it.1))
            }
            Known::World => WORLD_METHODS.into_iter().find(|it| *it == name).map(Known::WorldMethod),
            _ => self.part(known, Segment::Name(name)),
        }
    }

    fn part(&self, known: &Known, key: Segment<'_>) -> Option<Known> {
        match known {
            Known::Table(table) => {
                let get = |table: Table| match key {
                    Segment::Name(name) => table.raw_get::<Value>(name).ok(),
                    Segment::Index(index) => table.raw_get(index).ok(),
                };
                self.of_value(chain_of(table).filter_map(get).find(|value| !value.is_nil())?)
            }
            Known::Data(path) => {
                let path: Path = path.segments().chain([key]).collect();
                let target = self.look(&path, |place| match place.form() {
                    Form::Ref(reference) => self.mods.catalog.path_of(reference).ok().flatten(),
                    _ => None,
                });
                Some(Known::Data(target?.unwrap_or(path)))
            }
            Known::Entity => self.part(&Known::Type(self.mods.plan.config.play.components?), key),
            Known::Type(shape) if !shape.is_object() => Some(followed(match (shape.kind(), key) {
                (Kind::List(list), _) => list.item(),
                (Kind::Map(map), _) => map.value(),
                (_, Segment::Name(name)) => {
                    shape.fields()?.flat().iter().find(|it| it.key() == name)?.shape()
                }
                _ => return None,
            })),
            _ => None,
        }
    }

    fn of_value(&self, value: Value) -> Option<Known> {
        let on_event = || self.globals.raw_get::<Table>("script").ok()?.raw_get("on_event").ok();
        match value {
            Value::Table(table) => Some(Known::Table(table)),
            Value::String(_) => Some(Known::Text),
            Value::Function(_) => (Some(&value) == on_event().as_ref()).then_some(Known::OnEvent),
            _ if self.lua.globals().raw_get("world").is_ok_and(|world: Value| world == value) => {
                Some(Known::World)
            }
            _ => match Kept::of(self.lua, &value, &self.mods.prototypes).ok()?? {
                Kept::Entity(_) => Some(Known::Entity),
                Kept::Component { path, .. } => {
                    path.segments().try_fold(Known::Entity, |it, key| self.part(&it, key))
                }
                Kept::Prototypes { path, .. } => Some(Known::Data(path)),
                Kept::Object(object) => Some(Known::Type(object.value().shape())),
            },
        }
    }

    fn look<R>(&self, path: &Path, see: impl FnOnce(&Place<'_>) -> R) -> Option<R> {
        inspect(&*self.mods.data, &Vec::from_iter(path.segments()), 1, see).ok()
    }

    /// The game's blocks of functions that belong to a value.
    fn groups(&self, known: &Known) -> Vec<&Group> {
        let of_shape =
            |shape| lineage(shape).into_iter().flat_map(|it| [Owner::Object(it), Owner::View(it)]).collect();
        let owners: Vec<_> = match known {
            Known::GameTable(path) => vec![Owner::Table(path)],
            Known::Entity => vec![Owner::Entity],
            Known::Type(shape) => of_shape(*shape),
            Known::Data(path) => self.look(path, |place| of_shape(place.value().shape())).unwrap_or_default(),
            _ => Vec::new(),
        };
        self.interface.groups().iter().filter(|group| owners.contains(&group.owner())).collect()
    }

    fn function_names(&self, known: &Known) -> Vec<String> {
        let functions = self.groups(known).into_iter().flat_map(Group::functions);
        functions.filter(|it| !it.is_client()).map(|it| it.name().into()).collect()
    }

    /// The key and the path of each table in the game's table at `path`.
    fn inner_tables(&self, path: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.interface.groups().iter().filter_map(move |group| match group.owner() {
            Owner::Table(inner) => outer_table(inner).filter(|it| it.0 == path).map(|(_, key)| (key, inner)),
            _ => None,
        })
    }

    fn component_names(&self) -> Vec<String> {
        self.mods.plan.config.play.components.map(field_names).unwrap_or_default()
    }
}

fn without_option(shape: &'static Shape) -> &'static Shape {
    if let Kind::Option(inner) = shape.kind() { inner.get() } else { shape }
}

fn of_type(shape: &'static Shape) -> Known {
    match without_option(shape) {
        shape if shape.id() == <anno_ecs::EntityHandle as anno_core::Reflect>::SHAPE.id() => Known::Entity,
        shape => Known::Type(shape),
    }
}

/// In a view or a property, a reference gives its prototype.
fn followed(shape: &'static Shape) -> Known {
    of_type(if let Kind::Ref(target) = without_option(shape).kind() { target.get() } else { shape })
}

fn field_names(shape: &'static Shape) -> Vec<String> {
    let fields = shape.fields().map(|fields| fields.flat()).unwrap_or_default();
    fields.iter().filter(|field| !field.is_rest()).map(|field| field.key().into()).collect()
}

/// A table, and those that it inherits from.
fn chain_of(table: &Table) -> impl Iterator<Item = Table> {
    let parent = |table: &Table| table.metatable()?.raw_get("__index").ok();
    std::iter::successors(Some(table.clone()), parent).take(LONGEST_CHAIN)
}

fn keys_of(table: &Table, is_wanted: fn(&Value) -> bool) -> Vec<String> {
    let name = |(key, value): (Value, Value)| {
        Some(key.as_string().filter(|_| is_wanted(&value))?.to_str().ok()?.to_owned())
    };
    chain_of(table).flat_map(|table| Vec::from_iter(table.pairs().flatten().filter_map(name))).collect()
}
