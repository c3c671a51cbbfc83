//! Keeps the runtime in the world that it has to borrow.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_ecs::bevy::GameData;
use anno_mods::Diagnostics;
use bevy_ecs::prelude::*;

use crate::{Runtime, set_up_failed};

/// Non-send data. A call holds a second `Rc`, so the runtime need not leave the world, and a panic cannot lose it.
struct RuntimeCell<E, G: Api> {
    runtime: RefCell<Runtime<E, G, World>>,
    publish: fn(&Arc<dyn Dynamic + Send + Sync>, &mut World),
}

/// Puts a runtime into the world, and its data of type `D`.
pub(super) fn keep<E: 'static, G: Api, D: Send + Sync + 'static>(
    world: &mut World,
    runtime: Runtime<E, G, World>,
) {
    publish::<D>(&runtime.mods.data, world);
    world.insert_non_send(Rc::new(RuntimeCell { runtime: RefCell::new(runtime), publish: publish::<D> }));
}

/// Makes the data that the scripts have the `GameData`, unless it is that already.
fn publish<D: Send + Sync + 'static>(data: &Arc<dyn Dynamic + Send + Sync>, world: &mut World) {
    if world.get_resource::<GameData<D>>().is_none_or(|known| !std::ptr::addr_eq::<D, _>(&**known, &**data))
        && let Ok(data) = (data.clone() as Arc<dyn Any + Send + Sync>).downcast::<D>()
    {
        world.insert_resource(GameData::shared(data));
    }
}

/// Gives `work` the runtime of the [`RuntimePlugin`](super::RuntimePlugin), the game's state and the world. It is for an
/// exclusive system that needs an answer at once, a checksum or a rollback.
///
/// It fails if there is no plugin with these types, and inside another call of it. The [module](super) has an example.
pub fn with_runtime<E: 'static, G: Api + Resource, R>(
    world: &mut World,
    work: impl FnOnce(&mut Runtime<E, G, World>, &mut G, &mut World) -> Result<R, Diagnostics>,
) -> Result<R, Diagnostics> {
    let (events, game) = (type_name::<E>(), type_name::<G>());
    let cell = world.get_non_send::<Rc<RuntimeCell<E, G>>>().cloned();
    let cell =
        cell.ok_or_else(|| set_up_failed(format!("the app has no `RuntimePlugin<{events}, {game}, _>`")))?;
    let in_use =
        |_| set_up_failed("the runtime is in use; a function that scripts call reaches it through `Play`");
    let mut runtime = cell.runtime.try_borrow_mut().map_err(in_use)?;
    let outcome = world.try_resource_scope(|world, mut game: Mut<G>| work(&mut runtime, &mut game, world));
    (cell.publish)(&runtime.mods.data, world);
    outcome.ok_or_else(|| set_up_failed(format!("the resource `{game}` is not in the world")))?
}
