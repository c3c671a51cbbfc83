//! An entity, a view or an object that a script has, as a save holds it.

use anno_core::__private::AnyEntity;
use anno_core::__private::object::{AnyObject, type_name};
use anno_derive::Reflect;
use anno_lua::__private::{Kept, Staleness};

/// The paths of views are text, with lists counted from 1.
#[derive(Clone, Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
pub(crate) enum Handle {
    Entity(#[anno(required)] AnyEntity),
    /// A view of a component or a part of one.
    Component {
        #[anno(required)]
        entity: AnyEntity,
        path: String,
        /// `true` if a script has since removed the value, and `false` if it has replaced it.
        is_removed: Option<bool>,
    },
    /// A view into `prototypes`.
    Prototypes {
        path: String,
        is_prototype: bool,
    },
    /// A save has its value in [`Notes::objects`](super::Notes::objects).
    Object {
        type_name: String,
        /// `None` until that has been read, or if the game no longer has the type.
        #[anno(skip)]
        value: Option<AnyObject>,
    },
}

impl Handle {
    pub(crate) fn of(kept: Kept) -> Self {
        match kept {
            Kept::Entity(entity) => Self::Entity(entity),
            Kept::Component { entity, path, staleness } => {
                let is_removed =
                    (staleness != Staleness::Untouched).then_some(staleness == Staleness::Removed);
                Self::Component { entity, path: path.to_string(), is_removed }
            }
            Kept::Object(object) => {
                Self::Object { type_name: type_name(object.value().shape()), value: Some(object) }
            }
            Kept::Prototypes { path, is_prototype } => {
                Self::Prototypes { path: path.to_string(), is_prototype }
            }
        }
    }

    pub(crate) fn object(&self) -> Option<&AnyObject> {
        if let Self::Object { value, .. } = self { value.as_ref() } else { None }
    }

    /// `None` if its path does not parse, or its type is gone.
    pub(crate) fn to_kept(&self) -> Option<Kept> {
        Some(match self {
            Self::Entity(entity) => Kept::Entity(*entity),
            Self::Component { entity, path, is_removed } => {
                let staleness = is_removed.map_or(Staleness::Untouched, |it| {
                    if it { Staleness::Removed } else { Staleness::Replaced }
                });
                Kept::Component { entity: *entity, path: path.parse().ok()?, staleness }
            }
            Self::Object { value, .. } => Kept::Object(value.clone()?),
            Self::Prototypes { path, is_prototype } => {
                Kept::Prototypes { path: path.parse().ok()?, is_prototype: *is_prototype }
            }
        })
    }
}
