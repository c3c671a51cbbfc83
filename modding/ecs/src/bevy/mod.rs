//! The Bevy plugin.
//!
//! ```
//! use anno::ecs::bevy::{GameData, PrototypesPlugin};
//! use anno::{Prototypes, Reflect};
//! use bevy_app::{App, Update};
//! use bevy_ecs::prelude::Res;
//!
//! #[derive(Reflect)]
//! struct Data {
//!     price: Prototypes<u32>,
//! }
//!
//! let data: Data = anno::json::from_str(r#"{"price": {"gear": 5}}"#)?;
//! App::new()
//!     .add_plugins(PrototypesPlugin::new(data))
//!     .add_systems(Update, |data: Res<GameData<Data>>| assert_eq!(data.price["gear"], 5))
//!     .update();
//! # Ok::<(), anno::Report>(())
//! ```

mod births;
#[allow(unsafe_code)]
mod raw;
mod world;

use std::ops::Deref;
use std::sync::Arc;

use anno_core::Reflect;
use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;

pub use self::world::Restoring;
use crate::{ScriptError, Scripts};

/// Offers the prototypes as the resource [`GameData`], and runs Lua's systems in `Update`.
///
/// Those are the systems of the [`Scripts`] that the app holds as non-send data, if it has any. They
/// get the current prototypes, and each failure becomes a [`ScriptError`] message.
#[derive(Debug)]
pub struct PrototypesPlugin<D> {
    data: Arc<D>,
}

impl<D> PrototypesPlugin<D> {
    /// A plugin for data that is loaded and linked.
    pub fn new(data: D) -> Self {
        Self::shared(Arc::new(data))
    }

    /// The same for data that is in an `Arc` already, as it is when a runtime has it too.
    pub fn shared(data: Arc<D>) -> Self {
        Self { data }
    }
}

impl<D: Reflect + Send + Sync> Plugin for PrototypesPlugin<D> {
    fn build(&self, app: &mut App) {
        app.insert_resource(GameData(self.data.clone()))
            .add_message::<ScriptError>()
            .add_systems(Update, run_scripts::<D>.in_set(ScriptSystems));
    }
}

/// The loaded prototypes. To reload, insert a new one.
#[derive(Resource, Debug)]
pub struct GameData<D: Send + Sync + 'static>(Arc<D>);

impl<D: Send + Sync> GameData<D> {
    /// A resource for data that is loaded and linked.
    pub fn new(data: D) -> Self {
        Self::shared(Arc::new(data))
    }

    /// The same for data that is in an `Arc` already, as it is when a runtime has it too.
    pub fn shared(data: Arc<D>) -> Self {
        Self(data)
    }
}

impl<D: Send + Sync> Deref for GameData<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.0
    }
}

/// Where Lua's systems run, for ordering others around them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScriptSystems;

impl Message for ScriptError {}

fn run_scripts<D: Reflect + Send + Sync>(world: &mut World) -> Result {
    let Some(scripts) = world.get_non_send::<Scripts<World>>().cloned() else { return Ok(()) };
    if let Some(data) = world.get_resource::<GameData<D>>() {
        // Bevy's errors are `Send`, which mlua's are only by a feature.
        scripts.set_prototypes(&data.0).map_err(|error| error.to_string())?;
    }
    let errors = scripts.run_systems(world, ());
    world.write_message_batch(errors);
    Ok(())
}
