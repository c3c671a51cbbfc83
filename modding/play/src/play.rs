//! The game around one of its functions, while a script calls that.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;

use anno_core::__private::api::Around;
use anno_core::api::Api;
use anno_core::{Reflect, Value};
use anno_ecs::Engine;

use crate::controls::{Controls, Sent};
use crate::lending::{NoWorld, WorldOrNone};
use crate::stage::Stage;

/// What a function of `#[anno::api]` can reach beside its `self`: the world, the prototypes, the calling mod, and the
/// sending of events.
///
/// Give the function a parameter of type `&mut Play<..>`, which scripts do not see. Its type parameters are those of the
/// game's [`Runtime`](crate::Runtime), which refuses a function that has others. The game's own code gets one from
/// [`Runtime::with_play`](crate::Runtime::with_play).
///
/// ```
/// use anno::Reflect;
/// use anno::mods::{Loader, Source};
/// use anno::runtime::{Play, Runtime};
/// # #[derive(Reflect)] struct Data {}
///
/// #[derive(Reflect)]
/// #[anno(rename_all = "snake_case")]
/// enum Event {
///     BeforeDamage {
///         #[anno(writable)]
///         amount: u32,
///     },
/// }
///
/// struct Castle {
///     health: u32,
/// }
///
/// #[anno::api]
/// impl Castle {
///     fn damage(&mut self, play: &mut Play<Event, Castle>, amount: u32) -> Result<(), String> {
///         let Event::BeforeDamage { amount } = play.ask(self, Event::BeforeDamage { amount })?;
///         self.health = self.health.saturating_sub(amount);
///         Ok(())
///     }
/// }
///
/// let armour = Source::embedded([
///     ("info.json", r#"{"name": "armour", "version": "1.0.0"}"#),
///     ("control.lua", "
///         script.on_event('before_damage', function(event) event.amount = event.amount // 2 end)
///         script.on_init(function() game.damage(30) end)
///     "),
/// ]);
/// let loaded = Loader::<Data>::new().source(armour).load()?.into_shared();
/// let mut castle = Castle { health: 100 };
/// Runtime::<Event, Castle>::new(&loaded)?.start(&mut castle)?;
/// assert_eq!(castle.health, 85);
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
pub struct Play<'a, E, G: Api, W: WorldOrNone = NoWorld> {
    stage: &'a Stage<G, W>,
    controls: &'a Controls,
    world: Access<'a, W>,
    /// Whether a script is calling, and not the game itself.
    is_in_a_script: bool,
    event_type: PhantomData<fn(&E)>,
}

/// A client script's call has the world only for reading. It never has the game as `&mut`, which each change asks for.
enum Access<'a, W> {
    Change(&'a mut W),
    Read(&'a W),
}

impl<W> Access<'_, W> {
    fn for_change(&mut self) -> &mut W {
        match self {
            Self::Change(world) => world,
            Self::Read(_) => panic!("a client script cannot change the game"),
        }
    }
}

impl<'a, E: Reflect, G: Api, W: WorldOrNone> Play<'a, E, G, W> {
    /// For the game's own code, between the scripts' calls.
    pub(crate) fn outside_scripts(stage: &'a Stage<G, W>, controls: &'a Controls, world: &'a mut W) -> Self {
        Self { stage, controls, world: Access::Change(world), is_in_a_script: false, event_type: PhantomData }
    }

    /// The name of the mod that has called the function. It is empty if the game itself has.
    pub fn mod_name(&self) -> &'a str {
        if self.is_in_a_script { self.controls.running_mod() } else { "" }
    }

    /// The game's data, as the running scripts have it.
    ///
    /// # Panics
    /// If the mods were loaded as another type. The calling script gets that as an error.
    pub fn prototypes<D: Reflect>(&self) -> &'a D {
        let data = &*self.controls.mods().data;
        (data as &dyn Any).downcast_ref().unwrap_or_else(|| {
            panic!("the prototypes are a `{}`, and not a `{}`", data.shape().name(), D::SHAPE.name())
        })
    }

    /// The value that a `runtime-global` setting has in this game.
    pub fn setting(&self, name: &str) -> Option<Value> {
        self.controls.setting(name)
    }

    /// Calls the handlers of an event before it returns. They share the budget of the calling script, if there is one.
    ///
    /// A handler's failure is its own mod's, and comes in the report of the outermost call. This fails only if the event
    /// cannot be sent, as when 16 events are going on already or the budget has run out. Pass that error on to the script.
    pub fn emit(&mut self, game: &mut G, event: &E) -> Result<(), String> {
        self.send(game, Sent::Told(event))
    }

    /// As [`emit`](Self::emit), and gives the event back with the handlers' changes to its `writable` fields.
    pub fn ask(&mut self, game: &mut G, mut event: E) -> Result<E, String> {
        self.send(game, Sent::Asked(&mut event)).map(|()| event)
    }

    fn send(&mut self, game: &mut G, event: Sent<'_, E>) -> Result<(), String> {
        let (stage, controls) = (self.stage, self.controls);
        let Some(variant) = controls.variant_to_send(&event)? else { return Ok(()) };
        let to_handlers = || controls.send(variant, event);
        let send = || match self.is_in_a_script {
            true => stage.functions.lend_with_host(game, stage, || controls.nested(to_handlers)),
            false => stage.lend(controls, game, to_handlers),
        };
        self.world.for_change().__lend(&stage.scripts, send).map_err(|error| error.to_string())?
    }
}

impl<E, G: Api, W: Engine> Play<'_, E, G, W> {
    /// The world, with all that scripts have done to it so far.
    ///
    /// It is for reading, since client scripts can call a function that has no `&mut self`. hecs does not enforce that.
    pub fn world(&self) -> &W {
        match &self.world {
            Access::Change(world) => world,
            Access::Read(world) => world,
        }
    }

    /// As [`Runtime::sort`](crate::Runtime::sort). Use it before giving scripts the entities from a query.
    pub fn sort(&self, entities: &mut [W::Entity]) {
        self.stage.scripts.sort(self.world(), entities);
    }

    /// The world, to change it. A function shows that it may by passing its `&mut self`, since client scripts can call
    /// those that have only `&self`.
    pub fn world_mut(&mut self, _game: &mut G) -> &mut W {
        self.world.for_change()
    }
}

impl<E: Reflect, G: Api, W: WorldOrNone> Around for Play<'_, E, G, W> {
    type Borrowed<'a> = Play<'a, E, G, W>;

    fn id() -> TypeId {
        TypeId::of::<(E, G, W)>()
    }

    fn name() -> &'static str {
        type_name::<Self>()
    }

    fn enter(host: &dyn Any, run: impl FnOnce(&mut Self::Borrowed<'_>)) -> Result<(), &'static str> {
        let stage: &Stage<G, W> = host.downcast_ref().ok_or("only a control script can call this")?;
        let entered = stage.controls.read(|controls| {
            let run = |world: Access<'_, W>| {
                run(&mut Play { stage, controls, world, is_in_a_script: true, event_type: PhantomData })
            };
            match controls.is_client() {
                true => W::__look(&stage.scripts, |world| run(Access::Read(world))),
                false => W::__borrow(&stage.scripts, |world| run(Access::Change(world))),
            }
        });
        entered.ok().flatten().ok_or("this cannot be called while another of the game's functions is running")
    }
}

impl<E, G: Api, W: WorldOrNone> fmt::Debug for Play<'_, E, G, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Play").finish_non_exhaustive()
    }
}
