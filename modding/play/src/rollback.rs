//! Going back to an earlier tick, in memory and in place, as rollback networking does several times in a frame.

use std::fmt;
use std::sync::Arc;

use anno_core::__private::remap::{Remapper, revert};
use anno_core::api::Api;
use anno_core::{Options, Reflect, Report};
use anno_ecs::__private::{PlayedWorld, WorldCheckpoint};
use anno_ecs::MovedEntities;
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::with_more_memory;

use crate::controls::ScriptsCheckpoint;
use crate::saves::{Part, parts, problems_in};
use crate::{Runtime, WorldOrNone, of_world};

/// A whole game at one moment, which [`Runtime::snapshot`] fills and [`Runtime::rewind`] goes back to.
///
/// It has all that a [`Save`](crate::Save) has, but it is only for the runtime that has filled it, and only until the next
/// reload or restore. Filling it again uses the same memory, so keep a ring of them, and index that by the tick. What
/// checkpoints keep alive does not count against the scripts' memory limit.
///
/// ```
/// use anno::mods::{Loader, Source};
/// use anno::runtime::{Checkpoint, Runtime};
/// # use anno::Reflect;
/// # #[derive(Reflect)] struct Data {}
///
/// #[derive(Reflect)]
/// #[anno(rename_all = "snake_case")]
/// enum Event {
///     Tick { input: u32 },
/// }
///
/// #[derive(Reflect)]
/// struct Game {
///     score: u32,
/// }
///
/// #[anno::api]
/// impl Game {
///     fn show(&mut self, score: u32) {
///         self.score = score;
///     }
/// }
///
/// let adding = Source::embedded([
///     ("info.json", r#"{"name": "adding", "version": "1.0.0"}"#),
///     ("control.lua", "local sum = 0 script.on_event('tick', function(it) sum = sum + it.input game.show(sum) end)"),
/// ]);
/// let loaded = Loader::<Data>::new().source(adding).load()?.into_shared();
/// let (mut runtime, mut game) = (Runtime::<Event, Game>::new(&loaded)?, Game { score: 0 });
/// runtime.start(&mut game)?;
///
/// // The other player's input is late, so the game guesses that it is 1.
/// let mut ring: [Checkpoint; 8] = Default::default();
/// for tick in 0..20 {
///     runtime.snapshot(&game, &mut ring[tick % 8])?;
///     runtime.emit(&mut game, &Event::Tick { input: 1 })?;
/// }
///
/// // From tick 17 on it was 100.
/// runtime.rewind(&mut game, &ring[17 % 8])?;
/// assert_eq!(game.score, 17);
/// for tick in 17..20 {
///     runtime.snapshot(&game, &mut ring[tick % 8])?;
///     runtime.emit(&mut game, &Event::Tick { input: 100 })?;
/// }
/// assert_eq!(game.score, 317);
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[derive(Default)]
pub struct Checkpoint {
    /// The game's own state, as a save has it. It is `None` unless the last snapshot has succeeded.
    game: Option<Vec<u8>>,
    scripts: ScriptsCheckpoint,
    world: WorldCheckpoint,
}

impl Checkpoint {
    /// One that has yet to be filled.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<E: Reflect, G: Api + Reflect, W: WorldOrNone> Runtime<E, G, W> {
    /// Fills `checkpoint` with the game, all that the scripts have, and any world. No script runs, and nothing changes.
    ///
    /// It fails if the runtime has not started, or if the game's state cannot be written. `checkpoint` is then empty.
    pub fn snapshot(&self, game: W::Shown<'_, G>, checkpoint: &mut Checkpoint) -> Result<(), Diagnostics> {
        const FAILED: &str = "no snapshot is taken";
        checkpoint.game = None;
        let ((game, world), controls) = (W::__split_shown(game), self.started()?);
        let written = parts::write(game).map_err(in_game(FAILED))?;
        self.showing(world, || {
            let fill =
                |world: Arc<dyn PlayedWorld>| world.fill_checkpoint(self.lua(), game, &mut checkpoint.world);
            // Asking Lua which entities it has takes a little memory, and the scripts may have used up theirs.
            let taken = with_more_memory(&self.sandbox, usize::MAX, || self.world().map_or(Ok(()), fill));
            let taken = taken.and_then(|()| controls.fill_checkpoint(&mut checkpoint.scripts));
            taken.map_err(|error| Diagnostics::from(of_world(error)).headed(FAILED))
        })?;
        checkpoint.game = Some(written);
        Ok(())
    }

    /// Makes the game, the scripts and any world what they were at a [snapshot](Self::snapshot). No script runs. Any
    /// checkpoint can be rewound to, in any order and as often as needed.
    ///
    /// Until the game has come as far as it was, what scripts print goes nowhere, and client scripts get no events.
    ///
    /// An entity that has lived all the while keeps its handle, and the components that anno does not know. One that comes
    /// back has its old handle if the engine allows. The result lists the others, for handles that the game keeps outside
    /// its state and its components.
    ///
    /// The game's state is changed where it differs. Its `skip` fields stay as they are, but those inside a list or a map
    /// that differs get their defaults, as in a restore.
    ///
    /// A checkpoint that is empty, of another runtime, or from before a reload or a restore is refused, and nothing changes.
    pub fn rewind(
        &mut self,
        game: W::Lent<'_, G>,
        checkpoint: &Checkpoint,
    ) -> Result<MovedEntities, Diagnostics> {
        const FAILED: &str = "the game is not rewound";
        let failed = |error: Diagnostic| Diagnostics::from(error).headed(FAILED);
        let ((game, world), controls, played) = (W::__split(game), self.started()?, self.world());
        let Some(written) = &checkpoint.game else {
            return Err(failed(
                Diagnostic::error("this checkpoint is empty").help("fill it with `Runtime::snapshot`"),
            ));
        };
        if !controls.can_rewind_to(&checkpoint.scripts)
            || played.as_ref().is_some_and(|it| !it.can_rewind_to(&checkpoint.world))
        {
            let error = Diagnostic::error(
                "this checkpoint is from before a reload or a restore, or of another runtime",
            );
            return Err(failed(
                error.help("take new snapshots after each; to keep a game for longer, save it"),
            ));
        }
        let mut was = None::<G>;
        parts::read_over(&mut was, written, &Options::new().max_depth(usize::MAX))
            .map_err(in_game(FAILED))?;
        Remapper::of_references(Option::<G>::SHAPE)
            .references(&mut was, &mut |it, _| _ = self.mods.catalog.try_link(it));

        let mut moved = Ok(MovedEntities::default());
        let rewind_world =
            || _ = played.inspect(|world| moved = world.rewind(self.lua(), &*game, &checkpoint.world));
        let rewound =
            world.__lend(&self.stage.scripts, || controls.rewind(&checkpoint.scripts, rewind_world));
        let moved = rewound.flatten().and(moved).map_err(|error| failed(of_world(error)))?;
        let updated = moved.update(&mut was);
        revert(game, &mut was);
        updated.map(|()| moved).map_err(in_game("the game is rewound, and has kept an old handle"))
    }
}

fn in_game(headline: &'static str) -> impl Fn(Report) -> Diagnostics {
    move |report| Diagnostics::new(problems_in(Part::Game, report)).headed(headline)
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("is_filled", &self.game.is_some()).finish_non_exhaustive()
    }
}
