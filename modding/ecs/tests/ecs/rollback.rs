//! Whole games with a world and control scripts, which are rewound as they play.

use anno::Reflect;
use anno::ecs::{Blueprint, Engine, EntityHandle, Stores};
use anno::mods::{Loader, Source};
use anno::runtime::{Checkpoint, Runtime};
use bevy_ecs::component::Component;

crate::on_both_engines!(
    a_game_that_is_rewound_at_random_ticks_ends_like_one_that_never_was,
    a_view_is_as_stale_as_it_was,
);

#[derive(Component, Reflect, Clone)]
struct Body {
    size: i64,
    friend: Option<EntityHandle>,
}

#[derive(Component, Reflect, Clone)]
struct Bag {
    pockets: Vec<Pocket>,
}

#[derive(Reflect, Clone)]
struct Pocket {
    coins: Vec<u8>,
}

anno::ecs::components! {
    struct Components {
        body: Body,
        bag: Bag,
    }
}

#[derive(Reflect)]
struct Data {}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    #[anno(tick)]
    Tick { input: u8 },
    Crowned {
        #[anno(required)]
        leader: EntityHandle,
    },
}

#[derive(Default, Reflect)]
struct State {
    leader: Option<EntityHandle>,
    lines: Vec<String>,
}

#[anno::api]
impl State {
    fn crown(&mut self, entity: EntityHandle) -> Option<EntityHandle> {
        self.leader.replace(entity)
    }

    fn note(&mut self, line: String) {
        self.lines.push(line);
    }
}

trait World: Engine + Default + Stores<Body> + Stores<Bag> {}
impl World for hecs::World {}
impl World for bevy_ecs::world::World {}

struct Game<W: World> {
    runtime: Runtime<Event, State, W>,
    state: State,
    world: W,
}

impl<W: World> Game<W> {
    fn new(control: &'static str) -> Self {
        let files = [("info.json", r#"{"name": "base", "version": "1"}"#), ("control.lua", control)];
        let mods = Loader::<Data>::new().source(Source::embedded(files)).load().unwrap().into_shared();
        let (mut state, mut world) = (State::default(), W::default());
        let mut runtime = Runtime::with_world::<Components>(&mods).unwrap();
        runtime.start((&mut state, &mut world)).unwrap();
        Self { runtime, state, world }
    }

    /// Gives the lines that scripts have noted.
    fn tick(&mut self, input: u8) -> String {
        let body = anno::json::from_str::<Components>(r#"{"body": {"size": 2}}"#).unwrap();
        Blueprint::new(&body).spawn(&mut self.world);
        self.runtime.emit((&mut self.state, &mut self.world), &Event::Tick { input }).unwrap();
        if let Some(leader) = self.state.leader {
            self.runtime.emit((&mut self.state, &mut self.world), &Event::Crowned { leader }).unwrap();
        }
        std::mem::take(&mut self.state.lines).join(" ")
    }

    fn snapshot(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::new();
        self.runtime.snapshot((&self.state, &self.world), &mut checkpoint).unwrap();
        checkpoint
    }

    fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.runtime.rewind((&mut self.state, &mut self.world), checkpoint).unwrap();
    }

    fn checksum(&self) -> u64 {
        self.runtime.checksum((&self.state, &self.world)).unwrap().into()
    }
}

/// It keeps entities and views that may be gone, as values, as keys, and in filters.
const BUSY: &str = "
    local seen, views, sum = {}, {}, 0
    local function keep(view) views[math.random(6)] = view end
    script.on_event('tick', function(event)
      local before
      for entity, body in world:find('body') do
        seen[entity], seen[body] = (seen[entity] or 0) + 1, true
        sum = (sum * 31 + body.size + seen[entity]) % 1000003
        if body.friend and world:contains(body.friend) then body.size = body.size + body.friend.body.size % 7 end
        local roll, bag = (math.random(14) + event.input) % 14, entity.bag
        if roll <= 2 then world:despawn(entity)
        elseif roll == 3 then world:spawn{body = {size = sum % 9, friend = entity}}
        elseif roll == 4 then body.friend = before
        elseif roll == 5 then
          storage.deposed = game.crown(entity)
          script.on_event('crowned', function() game.note('hail ' .. seen[entity]) end, {leader = entity})
        elseif not bag then entity.bag = {pockets = {{coins = {1}}, {coins = {2}}}} keep(entity.bag.pockets[2].coins)
        elseif roll == 6 then entity.bag = nil
        elseif roll == 7 then table.remove(bag.pockets, 1) table.insert(bag.pockets, {coins = {roll}})
        elseif roll == 8 then bag.pockets[2] = {coins = {3, 4}}
        else keep(roll % 2 == 0 and bag.pockets or bag.pockets[2].coins) end
        before = entity
      end
      for _, view in pairs(views) do
        seen[view] = (seen[view] or 0) + 1
        local is_usable, length = pcall(function() return #view end)
        game.note(seen[view] .. ':' .. (is_usable and length or 'stale'))
      end
    end)";

fn a_game_that_is_rewound_at_random_ticks_ends_like_one_that_never_was<W: World>() {
    let mut steady = Game::<hecs::World>::new(BUSY);
    let expected: Vec<_> = (0..=40).map(|_| (steady.checksum(), steady.tick(0))).collect();
    assert!(["hail", "stale"].iter().all(|word| expected.iter().any(|(_, lines)| lines.contains(word))));
    for seed in 0..6 {
        let (mut random, mut game, mut tick) = (fastrand::Rng::with_seed(seed), Game::<W>::new(BUSY), 0);
        let mut ring = [(); 4].map(|()| (0, game.snapshot()));
        while tick < 40 {
            let place = random.usize(..ring.len());
            match random.u8(..8) {
                0..4 => ring[place] = (tick, game.snapshot()),
                4 => game.runtime.lua().gc_collect().unwrap(),
                5 => {
                    (0..random.u8(..3)).for_each(|_| _ = game.tick(random.u8(1..)));
                    game.runtime.lua().gc_collect().unwrap();
                    game.rewind(&ring[place].1);
                    tick = ring[place].0;
                }
                _ => {}
            }
            assert_eq!((game.checksum(), game.tick(0)), expected[tick], "seed {seed}, tick {tick}");
            tick += 1;
        }
    }
}

fn a_view_is_as_stale_as_it_was<W: World>() {
    let mut game = Game::<W>::new(
        "script.on_init(function()
          storage.owner = world:spawn{bag = {pockets = {{coins = {5}}}}}
          storage.coins = storage.owner.bag.pockets[1].coins
        end)
        script.on_event('tick', function(event)
          local owner = storage.owner
          if event.input == 1 then
            owner.bag = nil
            owner.bag = {pockets = {{coins = {6}}}}
            storage.newer = owner.bag.pockets[1].coins
          end
          local coins = owner.bag.pockets[1].coins
          local is_usable, first = pcall(function() return storage.coins[1] end)
          game.note(('%s %s %s'):format(is_usable and first, coins == storage.coins, rawequal(coins, storage.newer)))
        end)",
    );
    let (early, _, late) = (game.snapshot(), game.tick(1), game.snapshot());
    for _ in 0..2 {
        game.rewind(&early);
        assert_eq!(game.tick(0), "5 true false");
        game.rewind(&late);
        assert_eq!(game.tick(0), "false false true");
    }
}
