//! Entities, views and objects that a script keeps, as plain data from which they can be made again in any Lua state.

use anno_core::__private::AnyEntity;
use anno_core::__private::object::AnyObject;
use anno_core::{Path, Segment};
use mlua::{Lua, Result, Value};

use crate::address::{Address, MAX_DEPTH, Staleness};
use crate::entities::Entities;
use crate::objects;
use crate::raw::held::{Held, HeldView};
use crate::raw::object;
use crate::raw::tree::{self, Sort};
use crate::view::{View, metatable};

/// What an entity, a view or an object stands for.
#[allow(missing_docs)]
pub enum Kept {
    Entity(AnyEntity),
    /// The path begins with the component's name.
    Component {
        entity: AnyEntity,
        path: Path,
        staleness: Staleness,
    },
    Prototypes {
        path: Path,
        is_prototype: bool,
    },
    Object(AnyObject),
}

impl Kept {
    /// `None` unless `value` is an object, an entity of the current world, or a view of one or of data like `prototypes`.
    pub fn of(lua: &Lua, value: &Value, prototypes: &View) -> Result<Option<Self>> {
        let current = Entities::current(lua);
        if let Some((home, entity)) = Entities::of(lua, value)? {
            return Ok((Some(home) == current).then_some(Self::Entity(AnyEntity(entity))));
        }
        Ok(match tree::address(lua, value, Sort::View)? {
            Some(view) => Self::of_view(view, current.as_ref(), prototypes),
            None => object::of(lua, value)?.map(Self::Object),
        })
    }

    /// The same for what a walk has met. `current` are the [current](Entities::current) entities.
    pub fn of_held(held: Held, current: Option<&Entities>, prototypes: &View) -> Option<Self> {
        match held {
            Held::Entity(entity) => Some(Self::Entity(AnyEntity(entity))),
            Held::Object(object) => Some(Self::Object(object)),
            Held::View(HeldView(view)) => Self::of_view(*view, current, prototypes),
        }
    }

    fn of_view(view: Address, current: Option<&Entities>, prototypes: &View) -> Option<Self> {
        if view.origin.store().is_some() {
            let (entity, path) = (AnyEntity(view.root.entity), view.full_path(&[]));
            let is_current = current.is_some_and(|current| current.holds(&view));
            return is_current.then_some(Self::Component { entity, path, staleness: view.staleness });
        }
        // A view from before a reload shows older data of the same type.
        let type_of =
            |view: &Address| view.with_path(Path::default()).look(|root| root.value().shape().id()).ok();
        let is_prototypes =
            view.origin.identity == prototypes.0.origin.identity || type_of(&view) == type_of(&prototypes.0);
        is_prototypes.then_some(Self::Prototypes { path: view.path, is_prototype: view.is_prototype })
    }

    /// The Lua value, or `None` if this game has no such world or component.
    ///
    /// Make the views that are not `Untouched` first, since making one detaches the current view of its place.
    pub fn to_lua(&self, lua: &Lua, prototypes: &View) -> Result<Option<Value>> {
        let address = match (self, Entities::current(lua)) {
            (Self::Object(object), _) => return objects::to_lua(lua, object).map(Some),
            (Self::Prototypes { path, is_prototype }, _) => {
                Address { is_prototype: *is_prototype, ..prototypes.0.with_path(path.clone()) }
            }
            (Self::Entity(entity), Some(world)) => return world.to_lua(lua, entity.0).map(Some),
            (Self::Component { entity, path, staleness }, Some(world))
                if let Some(Segment::Name(name)) = path.segments().next()
                    && let Some(View(root)) = world.view_by_name(entity.0, name) =>
            {
                let path = root.path.segments().chain(path.segments().skip(1)).collect();
                Address { staleness: *staleness, ..root.with_path(path) }
            }
            _ => return Ok(None),
        };
        if address.path.segments().len() > MAX_DEPTH {
            return Ok(None);
        }
        let view = tree::view(lua, &address, metatable)?;
        if address.staleness != Staleness::Untouched {
            tree::retire(lua, &address, address.staleness)?;
        }
        Ok(Some(Value::UserData(view)))
    }
}
