//! Each mod's `client.lua`, which runs on one player's machine and cannot change what peers share.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use anno_core::__private::api::Around;
use anno_core::api::Api;
use anno_core::{Reflect, context};
use anno_lua::__private::Loan;
use anno_lua::api::Functions;
use anno_mods::__private::CLIENT;
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::with_more_memory;
use anno_sandbox::Sandbox;

use crate::controls::{Controls, Mods, Sent, Surroundings};
use crate::stage::Stage;
use crate::{Play, Runtime, WorldOrNone, host_error, set_up_failed};

const CLIENT_FAILED: &str = "the client scripts failed";

/// One player's own state, such as what is to be drawn, as a function that is marked `client` gets it. It dereferences to
/// the `S` that the game has given to [`Runtime::run_client`].
///
/// ```
/// use anno::mods::{Loader, Source};
/// use anno::runtime::{Client, Runtime};
/// # use anno::Reflect;
/// # #[derive(Reflect)] struct Data {}
/// # #[derive(Reflect)] #[anno(rename_all = "snake_case")] enum Event { Goal }
///
/// struct Game {
///     score: u32,
/// }
///
/// #[anno::api]
/// impl Game {
///     fn score(&self) -> u32 {
///         self.score
///     }
///
///     #[anno(client)]
///     fn show(screen: &mut Client<Vec<String>>, text: String) {
///         screen.push(text);
///     }
/// }
///
/// let cheer = Source::embedded([
///     ("info.json", r#"{"name": "cheer", "version": "1.0.0"}"#),
///     ("client.lua", "script.on_event('goal', function() game.show('Goal number ' .. game.score()) end)"),
/// ]);
/// let loaded = Loader::<Data>::new().source(cheer).load()?.into_shared();
/// let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&loaded)?, Game { score: 1 });
/// runtime.start_client()?;
/// runtime.start(&mut game)?;
/// runtime.emit(&mut game, &Event::Goal)?;
///
/// let mut screen = Vec::<String>::new();
/// runtime.run_client(&game, &mut screen)?;
/// assert_eq!(screen, ["Goal number 1"]);
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
pub struct Client<'a, S> {
    state: &'a mut S,
    mod_name: &'a str,
}

impl<'a, S> Client<'a, S> {
    /// The name of the mod that has called the function.
    pub fn mod_name(&self) -> &'a str {
        self.mod_name
    }
}

/// What a [`Client`] is made from. It comes through [`context`], since a `Client` cannot name the type of the [`Stage`].
struct Lent {
    state: Loan<dyn Any>,
    controls: Arc<Loan<Controls>>,
}

impl<S: 'static> Around for Client<'_, S> {
    type Borrowed<'a> = Client<'a, S>;

    fn id() -> TypeId {
        TypeId::of::<Client<'static, S>>()
    }

    fn name() -> &'static str {
        type_name::<Self>()
    }

    fn enter(_: &dyn Any, run: impl FnOnce(&mut Self::Borrowed<'_>)) -> Result<(), &'static str> {
        let entered = context::get::<Lent>().ok().and_then(|lent| {
            let enter = |controls: &Controls| {
                let mod_name = controls.running_mod();
                lent.state
                    .write(|state| state.downcast_mut().map(|state| run(&mut Client { state, mod_name })))
            };
            lent.controls.read(enter).ok()?.ok()?
        });
        entered.ok_or("only a client script can call this")
    }
}

/// What lasts as long as one load of the client scripts, beside their [`Controls`].
pub(crate) struct ClientStage<G: Api, W: WorldOrNone> {
    stage: Stage<G, W>,
    /// Each function that takes a [`Client`], with the id and the name of that type.
    client_functions: Vec<(String, TypeId, &'static str)>,
}

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// Has this peer run each mod's `client.lua`, in a Lua state with limits of its own. They are loaded with each start,
    /// restore and reload, and at once if the game is running. A server leaves this out.
    ///
    /// It fails only if that state cannot be made. A script's failure is in the report of [`run_client`](Self::run_client).
    pub fn start_client(&mut self) -> Result<(), Diagnostics> {
        self.wants_client = true;
        let Some(mut controls) = self.controls.take() else { return Ok(()) };
        let loaded = self.load_client(&self.mods, &mut controls);
        self.controls = Some(controls);
        self.client = loaded?;
        Ok(())
    }

    /// Loads the client scripts of a running game, and gives the failures of that.
    #[doc(hidden)]
    pub fn __check_client(&mut self) -> Result<(), Diagnostics> {
        self.start_client()?;
        self.started()?.client().map_or(Ok(()), |client| client.with_failures(Ok(())))
    }

    /// Loads the client scripts beside `shared`, if this peer wants them.
    #[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
    pub(crate) fn load_client(
        &self,
        mods: &Mods,
        shared: &mut Controls,
    ) -> Result<Option<ClientStage<G, W>>, Diagnostics> {
        if !self.wants_client {
            return Ok(None);
        }
        let (sandbox, functions) =
            (Arc::new(Sandbox::for_play(self.limits).map_err(set_up_failed)?), Functions::for_client("game"));
        let lua = sandbox.lua();
        self.world
            .iter()
            .try_for_each(|world| world.open_read_only(lua, &mods.prototypes))
            .map_err(set_up_failed)?;
        functions.show_prototypes(lua, &mods.prototypes).map_err(set_up_failed)?;
        let mut client_functions = functions.host_types();
        client_functions.retain(|(_, id, ..)| *id != Play::<E, G, W>::id());
        let client_functions =
            client_functions.into_iter().map(|(function, id, name, _)| (function, id, name)).collect();

        let stage = Stage { functions, scripts: self.stage.scripts.clone(), controls: Arc::default() };
        let game_table = &|| stage.functions.table(lua);
        let around = Surroundings {
            entry: CLIENT,
            sandbox: &sandbox,
            events: &self.events,
            running: &stage.controls,
            world: None,
            game_table,
        };
        let mut loaded = None;
        let load = &mut || loaded = Some(Controls::load(around, mods, (*shared.progress().settings).clone()));
        match &self.world {
            Some(world) => world.withhold(load),
            None => load(),
        }
        let controls = loaded.expect("the scripts have been loaded")?;
        with_more_memory(&sandbox, usize::MAX, || controls.resume(&Default::default()))
            .map_err(set_up_failed)?;
        shared.set_client(controls);
        Ok(Some(ClientStage { stage, client_functions }))
    }

    /// Gives the client scripts the events that have been sent since the last call, apart from those of ticks that were played
    /// again. They read the game as it is now, and the functions that are marked `client` get `state` as a [`Client`].
    ///
    /// Call it once in each frame. Its report is this player's alone, and the shared game goes on whatever it says.
    pub fn run_client<S: 'static>(
        &mut self,
        game: W::Shown<'_, G>,
        state: &mut S,
    ) -> Result<(), Diagnostics> {
        self.with_client(game, state, |_| Ok(()))
    }

    /// As [`run_client`](Self::run_client), and then sends an event that only the client scripts get, such as one to draw a frame.
    pub fn emit_to_client<S: 'static>(
        &mut self,
        game: W::Shown<'_, G>,
        state: &mut S,
        event: &E,
    ) -> Result<(), Diagnostics> {
        self.with_client(game, state, |client| {
            let variant = client.variant_to_send(&Sent::Told(event)).map_err(host_error)?;
            variant
                .map_or(Ok(()), |variant| client.send(variant, Sent::Told(event)))
                .map_err(Diagnostic::error)
        })
    }

    fn with_client<S: 'static>(
        &self,
        game: W::Shown<'_, G>,
        state: &mut S,
        then: impl FnOnce(&Controls) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostics> {
        let (shared, (game, world)) = (self.started()?, W::__split_shown(game));
        let (Some(ClientStage { stage, client_functions }), Some(client)) = (&self.client, shared.client())
        else {
            return Err(set_up_failed("the client scripts have not been started; call `start_client`"));
        };
        if let Some((function, _, name)) = client_functions.iter().find(|(_, id, _)| *id != Client::<S>::id())
        {
            return Err(set_up_failed(format!(
                "`{function}` takes a `{name}`, and the game has given a `{}`; for `run --client`, give it one in `Simulation::show`",
                type_name::<S>()
            )));
        }
        let lent = Rc::new(Lent { state: Loan::default(), controls: stage.controls.clone() });
        let work = || {
            stage
                .functions
                .show_with_host(game, stage, || shared.deliver_to_client().and_then(|()| then(client)))
        };
        let work = || lent.state.lend(state, || stage.controls.lend_to_read(client, work));
        let outcome =
            world.__show(&stage.scripts, || context::provide(lent.clone(), work)).map_err(host_error);
        client.with_failures(outcome.flatten()).map_err(|report| report.headed(CLIENT_FAILED))
    }
}

impl<S> Deref for Client<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.state
    }
}

impl<S> DerefMut for Client<'_, S> {
    fn deref_mut(&mut self) -> &mut S {
        self.state
    }
}

impl<S: fmt::Debug> fmt::Debug for Client<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("state", &self.state).field("mod_name", &self.mod_name).finish()
    }
}
