// The game that docs/multiplayer.md shows first. Each later example there includes this file.

use anno::mods::{Diagnostics, LoadedMods};
use anno::{Reflect, runtime::Runtime};
use hecs::World;
use std::sync::Arc;

#[derive(Reflect)]
struct Data {}

#[derive(Reflect, Clone)]
struct Tree {
    height: u32,
}
anno::ecs::components! { struct Components { tree: Tree } }

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    /// Each input is how many trees that player plants.
    #[anno(tick)]
    Tick { inputs: [u8; 2] },
}

#[derive(Reflect)]
struct Game {}

#[anno::api]
impl Game {}

struct Peer {
    runtime: Runtime<Event, Game, World>,
    game: Game,
    world: World,
}

impl Peer {
    fn new(mods: &LoadedMods<Arc<Data>>) -> Result<Self, Diagnostics> {
        let runtime = Runtime::with_world::<Components>(mods)?;
        Ok(Self { runtime, game: Game {}, world: World::new() })
    }

    fn start(mods: &LoadedMods<Arc<Data>>) -> Result<Self, Diagnostics> {
        let mut peer = Self::new(mods)?;
        peer.runtime.start((&mut peer.game, &mut peer.world))?;
        Ok(peer)
    }

    fn tick(&mut self, inputs: [u8; 2]) -> Result<(), Diagnostics> {
        self.runtime.emit((&mut self.game, &mut self.world), &Event::Tick { inputs })
    }

    fn checksum(&self) -> Result<u64, Diagnostics> {
        self.runtime.checksum((&self.game, &self.world)).map(u64::from)
    }
}

fn forest() -> Result<LoadedMods<Arc<Data>>, Diagnostics> {
    let page = include_str!("../../../../docs/multiplayer.md");
    let first = |language| page.split("```").find_map(|block| block.strip_prefix(language)).unwrap();
    assert!(include_str!("forest.rs").contains(first("rust")), "this file differs from the page");
    let files = [("info.json", r#"{"name": "forest", "version": "1.0.0"}"#), ("control.lua", first("lua"))];
    Ok(anno::mods::Loader::new().source(anno::mods::Source::embedded(files)).load()?.into_shared())
}
