//! Whole games with a world and control scripts, which are saved and restored as they play.

use std::error::Error;
use std::sync::Arc;

use anno::checksum::Checksum;
use anno::ecs::{Blueprint, ComponentSet, Engine, EntityHandle, Scripts, Stores};
use anno::mods::{Diagnostics, LoadedMods, Loader, Source};
use anno::runtime::{Playthrough, Remedy, RestoreOptions, Restored, Runtime, Save, check_sync};
use anno::sandbox::Limits;
use anno::{Prototypes, Ref, Reflect};
use bevy_ecs::component::Component;

crate::on_both_engines!(
    a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was,
    views_and_entities_in_storage_come_back,
    the_check_finds_a_component_that_follows_unsaved_state,
    a_refused_save_leaves_the_world_alone,
    a_migration_that_fails_leaves_the_running_game_untouched,
    a_reload_mends_the_world_where_it_stands,
    locals_and_coroutines_keep_entities_and_a_loop_ends_with_its_call,
    a_running_game_can_be_saved_and_that_save_opens,
);

#[derive(Component, Reflect, Clone)]
struct Body {
    size: i64,
    friend: Option<EntityHandle>,
    #[anno(range = 0.0..=1.0)]
    heat: f32,
}

#[derive(Component, Reflect, Clone)]
struct Cargo {
    #[anno(required)]
    item: Ref<u8>,
}

#[derive(Component, Reflect, Clone)]
struct Spark;

anno::ecs::components! {
    struct Components {
        body: Body,
        cargo: Cargo,
        #[anno(checksum(omit))]
        spark: Spark,
    }
}

#[derive(Reflect)]
struct Data {
    item: Prototypes<u8>,
    tool: Prototypes<Cargo>,
}

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    Tick,
    Born(#[anno(required)] Birth),
}

#[derive(Reflect)]
struct Birth {
    #[anno(required)]
    child: EntityHandle,
}

#[derive(Default, Reflect)]
struct State {
    tick: u32,
    leader: Option<EntityHandle>,
    #[anno(range = 0.0..=100.0)]
    luck: f64,
    #[anno(len = ..=2)]
    wishes: Vec<Ref<u8>>,
    #[anno(skip)]
    unsaved: i64,
}

#[anno::api]
impl State {
    fn count_unsaved(&mut self) -> i64 {
        self.unsaved += 1;
        self.unsaved
    }

    fn crown(&mut self, entity: EntityHandle) -> Option<EntityHandle> {
        self.leader.replace(entity)
    }
}

trait World: Engine<Entity: Into<EntityHandle>> + Default + Stores<Body> + Stores<Cargo> + Stores<Spark> {}
impl World for hecs::World {}
impl World for bevy_ecs::world::World {}

type Mods = LoadedMods<Arc<Data>>;

const DATA: &str = "data.item.ore, data.item.gem = 1, 2 data.tool.pick = {item = 'ore'}";

fn load(data: &str, control: &str) -> Mods {
    load_with(data, control, &[])
}

fn load_with(data: &str, control: &str, more: &[(String, String)]) -> Mods {
    let files =
        [("info.json", r#"{"name": "base", "version": "1"}"#), ("data.lua", data), ("control.lua", control)];
    let files = files.into_iter().map(|(path, text)| (path.into(), text.into())).chain(more.iter().cloned());
    Loader::new().source(Source::embedded(files)).load().unwrap().into_shared()
}

struct Game<'a, W: World> {
    mods: &'a Mods,
    runtime: Runtime<Event, State>,
    state: State,
    scripts: Scripts<W>,
    world: W,
}

impl<'a, W: World> Game<'a, W> {
    fn unstarted(mods: &'a Mods) -> Self {
        let runtime = Runtime::new(mods).unwrap();
        let scripts = Scripts::for_play::<Components>(runtime.lua()).unwrap();
        scripts.set_prototypes(&mods.data).unwrap();
        Self { mods, runtime, state: State::default(), scripts, world: W::default() }
    }

    fn started(mods: &'a Mods) -> Self {
        let mut game = Self::unstarted(mods);
        game.lent(|runtime, state| runtime.start(state)).unwrap();
        game
    }

    fn lent<R>(&mut self, work: impl FnOnce(&mut Runtime<Event, State>, &mut State) -> R) -> R {
        self.scripts.with_world(&mut self.world, || Ok(work(&mut self.runtime, &mut self.state))).unwrap()
    }

    fn spawn(&mut self, components: &str) -> W::Entity {
        Blueprint::new(&anno::json::from_str::<Components>(components).unwrap()).spawn(&mut self.world)
    }

    fn save(&mut self) -> Save {
        self.inspect(Runtime::save).unwrap()
    }

    fn restore(&mut self, save: &Save, options: RestoreOptions<'_>) -> Result<Diagnostics, Diagnostics> {
        let Restored { game, report, .. } = self.lent(|runtime, _| runtime.restore_with(save, options))?;
        self.state = game;
        Ok(report)
    }

    fn checksum(&mut self) -> Checksum {
        self.inspect(Runtime::checksum).unwrap()
    }
}

impl<W: World> Playthrough for Game<'_, W> {
    type Event = Event;
    type Game = State;

    /// The game spawns entities too, some alike, and tells the scripts of only one.
    fn tick(&mut self) -> Result<(), Box<dyn Error>> {
        self.state.tick += 1;
        for size in [self.state.tick % 5, 2, 2] {
            self.spawn(&format!(r#"{{"body": {{"size": {size}}}}}"#));
        }
        let child = self.spawn(r#"{"body": {"size": 2}, "cargo": {"item": "gem"}}"#).into();
        self.lent(|runtime, state| runtime.emit(state, &Event::Born(Birth { child })))?;
        Ok(self.lent(|runtime, state| runtime.emit(state, &Event::Tick))?)
    }

    fn restored(&self, save: &Save) -> Result<Self, Box<dyn Error>> {
        let mut game = Self::unstarted(self.mods);
        game.restore(save, RestoreOptions::new())?;
        Ok(game)
    }

    fn inspect<R>(&mut self, see: impl FnOnce(&Runtime<Event, State>, &State) -> R) -> R {
        self.lent(|runtime, state| see(runtime, state))
    }
}

/// Every step depends on the order of `find`, on random numbers, and on entities that may be gone.
const BUSY: &str = "
    script.on_init(function() storage.notes, storage.ring, storage.sum = {}, {}, 0 storage.ring.next = storage.ring end)
    script.on_event('born', function(event) storage.youngest, storage.notes[event.child] = event.child, {storage.ring} end)
    script.on_event('tick', function()
      local before
      for entity, body in world:find('body') do
        storage.sum = (storage.sum * 31 + body.size + (storage.notes[entity] and 7 or 0)) % 1000003
        if body.friend and world:contains(body.friend) then body.size = body.size + body.friend.body.size % 7 end
        local roll = math.random(12)
        if roll <= 3 then world:despawn(entity)
        elseif roll == 4 then world:spawn{body = {size = storage.sum % 9, friend = entity}}
        elseif roll == 5 then body.friend = before
        elseif roll == 6 then storage.deposed = game.crown(entity)
        elseif roll == 7 then entity.cargo = not entity.cargo and {item = 'ore'} or nil end
        before = entity
      end
    end)";

fn a_game_that_is_restored_at_random_ticks_ends_like_one_that_never_was<W: World>() {
    let mods = load(DATA, BUSY);
    let mut steady = Game::<hecs::World>::started(&mods);
    let expected: Vec<_> = (0..80).map(|_| steady.tick().map(|()| steady.checksum()).unwrap()).collect();
    for seed in 0..3 {
        let (mut random, mut game) = (fastrand::Rng::with_seed(seed), Game::<W>::started(&mods));
        for (tick, expected) in expected.iter().enumerate() {
            let save = Save::from_bytes(game.save().as_bytes()).unwrap();
            match random.u8(..12) {
                0 => game = game.restored(&save).unwrap(),
                1 => _ = game.restore(&save, RestoreOptions::new()).unwrap(),
                2 if seed > 0 => _ = game.spawn(r#"{"spark": {}}"#),
                3 if seed > 1 => _ = game.spawn("{}"),
                _ => {}
            }
            game.tick().unwrap();
            assert_eq!(game.checksum(), *expected, "seed {seed}, tick {tick}");
        }
    }
    assert!(check_sync(&mut Game::<W>::started(&mods), 20).unwrap().is_empty());
}

fn views_and_entities_in_storage_come_back<W: World>() {
    let mods = load(
        DATA,
        "script.on_init(function()
          local a, b = world:spawn{body = {size = 4}}, world:spawn{body = {size = 5}, cargo = {item = 'ore'}}
          storage.a, storage.body, storage.lost, storage.pick = a, a.body, b.cargo, prototypes.tool.pick
          storage.seen = {[a.body] = 'body', [prototypes.tool.pick] = 'pick'}
          b.cargo = nil
          b.cargo = {item = 'gem'}
        end)
        script.on_event('tick', function()
          assert(storage.body == storage.a.body and storage.body.size == 4 and storage.pick.name == 'pick')
          assert(storage.seen[storage.a.body] == 'body' and storage.seen[prototypes.tool.pick] == 'pick')
          assert(not pcall(function() return storage.lost.item end))
        end)",
    );
    check_sync(&mut Game::<W>::started(&mods), 2).unwrap();
}

fn locals_and_coroutines_keep_entities_and_a_loop_ends_with_its_call<W: World>() {
    let control = "local last, spawn
        local walker = coroutine.wrap(function() while true do local seen = last coroutine.yield() seen.body.size = 9 end end)
        script.on_event('born', function(event) event.child.body.friend, last, spawn = last, event.child, world.spawn walker() end)
        world:add_system('counts', (function() local calls = 0 return function() calls = calls + 1 end end)())
        script.on_event('tick', function()
          assert(not storage.rows or select(2, pcall(storage.rows)):find('began in an earlier call'))
          storage.rows = world:find('body')
          assert(storage.rows() and spawn(world, {}))
        end)";
    let mods = load(DATA, control);
    let mut game = Game::<W>::started(&mods);
    assert_eq!(game.scripts.run_systems(&mut game.world, ()), []);
    let report = check_sync(&mut game, 5).unwrap().to_string();
    assert!(["the local `last`", "the local `calls`"].iter().all(|it| report.contains(it)), "{report}");
}

fn the_check_finds_a_component_that_follows_unsaved_state<W: World>() {
    let control = "script.on_event('born', function(event) event.child.body.size = game.count_unsaved() end)";
    let report = check_sync(&mut Game::<W>::started(&load(DATA, control)), 9).unwrap_err().to_string();
    for phrase in ["at tick 2", "body.size"] {
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
}

fn a_refused_save_leaves_the_world_alone<W: World>() {
    let (old_mods, mods) = (load(DATA, ""), load("data.item.ore = 1", ""));
    let (mut old, mut game) = (Game::<W>::started(&old_mods), Game::<W>::started(&mods));
    old.tick().unwrap();
    game.spawn(r#"{"cargo": {"item": "ore"}}"#);
    let (save, before) = (old.save(), game.checksum());
    let report = game.restore(&save, RestoreOptions::new()).unwrap_err().to_string();
    assert!(report.contains(r#"components.cargo.item: the item "gem" is gone"#), "{report}");
    assert_eq!(game.checksum(), before);

    let report = game.restore(&save, RestoreOptions::new().when_gone(|_| Remedy::Drop)).unwrap();
    let lost: Vec<_> = report.iter().map(|loss| loss.path().unwrap().to_string()).collect();
    assert_eq!(lost, ["world.entities[4].components.cargo"]);
}

#[test]
fn saving_says_what_the_game_has_left_out() {
    let mods = load(DATA, "");
    let game = Game::<hecs::World>::started(&mods);
    assert!(game.runtime.save(&game.state).unwrap_err().to_string().contains("inside `Scripts::with_world`"));

    let scripts = Scripts::<hecs::World>::new::<Components>(game.runtime.lua()).unwrap();
    let saved = scripts.with_world(&mut hecs::World::new(), || Ok(game.runtime.save(&game.state))).unwrap();
    assert!(saved.unwrap_err().to_string().contains("use `Scripts::for_play`"));
}

#[test]
fn a_mods_systems_come_and_go_with_its_script() {
    const GROW: &str = "world:add_system('grow', function() world:spawn{body = {}} end)";
    let mods = load(DATA, GROW);
    let mut game = Game::<hecs::World>::started(&mods);
    let mut spawned_after = |change: &dyn Fn(&mut Runtime<Event, State>, &mut State)| {
        game.world.clear();
        game.lent(change);
        assert_eq!(game.scripts.run_systems(&mut game.world, ()), []);
        game.world.len()
    };
    assert_eq!(spawned_after(&|_, _| {}), 1);
    for (broken, cause) in [
        ("world:add_system('grow', function() end) error('half done')", "half done"),
        ("world:spawn{body = {}}", "the world cannot be used now"),
    ] {
        let refuse = |runtime: &mut Runtime<_, _>, state: &mut _| {
            assert!(runtime.reload(state, &load(DATA, broken)).unwrap_err().to_string().contains(cause));
        };
        assert_eq!(spawned_after(&refuse), 1);
    }
    assert_eq!(spawned_after(&|runtime, _| runtime.switch_off("base")), 0);
    assert_eq!(spawned_after(&|runtime, state| runtime.reload(state, &mods).unwrap()), 1);

    let late = load(DATA, "script.on_event('tick', function() world:add_system('late', print) end)");
    assert_eq!(spawned_after(&|runtime, state| runtime.reload(state, &late).unwrap()), 0);
    assert!(game.tick().unwrap_err().to_string().contains("works only while control.lua loads"));
}

#[test]
fn a_system_has_a_budget_outside_a_run() {
    let control = "world:add_system('spin', function()\nwhile true do pcall(error) end end)
        world:add_system('grow', function() world:spawn{body = {}} end)";
    let mods = load(DATA, control);
    let mut runtime = Runtime::<Event, State>::with_limits(&mods, Limits::new().work(100_000)).unwrap();
    let (scripts, mut world) = (Scripts::for_play::<Components>(runtime.lua()).unwrap(), hecs::World::new());
    runtime.start(&mut State::default()).unwrap();
    let errors = scripts.run_systems(&mut world, ());
    assert!(matches!(&errors[..], [only] if only.message().contains("work")), "{errors:?}");
    assert!(errors[0].message().contains("control.lua:1"), "{errors:?}");
    assert_eq!(world.len(), 1);
}

const RENAME: (&str, &str) = ("migrations/1.json", r#"{"item": [["gem", "jewel"]]}"#);
const RENAMED_DATA: &str = "data.item.ore, data.item.gem, data.item.jewel = 1, nil, 2";

fn migrating(script: &str) -> Mods {
    let files = [RENAME, ("migrations/1.lua", script)].map(|(path, text)| (path.into(), text.into()));
    load_with(RENAMED_DATA, BUSY, &files)
}

const HAVOC: &str = "
    for entity, body in world:find('body') do
      if body.size % 2 == 0 then world:despawn(entity) assert(not world:contains(entity))
      else body.size, entity.cargo = 99, {item = 'jewel'} end
    end
    game.crown(world:spawn{body = {}})";

fn a_migration_that_fails_leaves_the_running_game_untouched<W: World>() {
    let (old, broken) = (load(DATA, BUSY), migrating(&format!("{HAVOC} error('half done')")));
    let mut earlier = Game::<W>::started(&old);
    earlier.tick().unwrap();
    let save = earlier.save();
    let running = load_with(
        &format!("{DATA} data.item.jewel = 2"),
        BUSY,
        &[("migrations/1.lua".into(), format!("{HAVOC} error('half done')"))],
    );
    for (is_reload, has_bystander) in [(false, false), (false, true), (true, false)] {
        let [mut game, mut steady] =
            [(); 2].map(|()| Game::<W>::started(if is_reload { &old } else { &running }));
        (0..3).for_each(|_| [&mut game, &mut steady].into_iter().for_each(|game| game.tick().unwrap()));
        has_bystander.then(|| game.spawn("{}"));
        let before = Components::snapshot(&game.world);
        let failure = match is_reload {
            true => game.lent(|runtime, state| runtime.reload(state, &broken)).unwrap_err(),
            false => game.restore(&save, RestoreOptions::new()).unwrap_err(),
        };
        assert!(failure.to_string().contains("half done"), "{failure}");
        // A snapshot has the handles too.
        assert_eq!(Components::snapshot(&game.world), before);
        for _ in 0..3 {
            assert_eq!(game.checksum(), steady.checksum());
            [&mut game, &mut steady].into_iter().for_each(|game| game.tick().unwrap());
        }
    }
}

fn a_reload_mends_the_world_where_it_stands<W: World>() {
    let (old, fewer, new) = (load(DATA, BUSY), load(RENAMED_DATA, BUSY), migrating(HAVOC));
    let mut game = Game::<W>::started(&old);
    game.tick().unwrap();
    let chest = game.spawn(r#"{"cargo": {"item": "gem"}}"#);
    let refusal = game.lent(|runtime, state| runtime.reload(state, &fewer)).unwrap_err().to_string();
    assert!(refusal.contains(r#"components.cargo.item: the item "gem" is gone"#), "{refusal}");
    let refusal = game.runtime.reload(&mut game.state, &fewer).unwrap_err().to_string();
    assert!(refusal.contains("inside `Scripts::with_world`"), "{refusal}");
    game.runtime.reload(&mut game.state, &old).unwrap();

    let mut peer = Game::<W>::unstarted(&new);
    peer.restore(&game.save(), RestoreOptions::new()).unwrap();
    game.lent(|runtime, state| runtime.reload(state, &new)).unwrap();
    assert_eq!(game.checksum(), peer.checksum());
    let chest = game.scripts.entity_to_lua(chest).unwrap();
    let item = game.scripts.lua().load("return (...).cargo.item");
    assert_eq!(game.scripts.with_world(&mut game.world, || item.call::<u8>(chest)).unwrap(), 2);
}

/// Keeps odd values and views of prototypes, beside all that `BUSY` does.
const HOARD: &str = "
    script.on_event('tick', function()
      local names = {}
      for name in pairs(prototypes.item) do names[#names + 1] = name end
      local odd = {0 / 0, -1 / 0, math.mininteger, '\\xff', {}, prototypes.tool[names[math.random(#names)]]}
      storage[math.random(9)] = odd[math.random(#odd)]
    end)";

/// The mods after some reloads, each of which has renamed one item and removed another.
fn generation(number: usize) -> Mods {
    let data = format!(
        "for _, name in ipairs{{'ore', 'gem', 'kept{number}', 'lost{number}'}} do
           data.item[name], data.tool[name] = 1, {{item = name}}
         end"
    );
    let migration = |step: usize| {
        let pair = format!(r#"[["kept{step}", "kept{}"]]"#, step + 1);
        [
            ("json", format!(r#"{{"item": {pair}, "tool": {pair}}}"#)),
            ("lua", "storage.sum = storage.sum + 1".into()),
        ]
        .map(|(kind, text)| (format!("migrations/{step}.{kind}"), text))
    };
    load_with(&data, &[BUSY, HOARD].concat(), &Vec::from_iter((0..number).flat_map(migration)))
}

fn a_running_game_can_be_saved_and_that_save_opens<W: World>() {
    let generations = Vec::from_iter((0..5).map(generation));
    let (mut warnings, mut reloads) = (0, 0);
    for seed in 0..4 {
        let (mut random, mut now) = (fastrand::Rng::with_seed(seed), 0);
        let mut game = Game::<W>::started(&generations[0]);
        for step in 0..16 {
            let number = random.choice([0.5, 1.0, 120.0, -1.0, f64::NAN, f64::INFINITY]).unwrap();
            let names = ["ore".into(), "nope".into(), format!("kept{now}"), format!("lost{now}")];
            let item = Ref::new(random.choice(names).unwrap());
            match random.u8(..6) {
                0 => game.state.luck = number,
                1 => game.state.wishes.push(item),
                2 | 3 => {
                    let body = Some(Body { size: step, friend: game.state.leader, heat: number as f32 });
                    Blueprint::new(&Components { body, cargo: Some(Cargo { item }), spark: None })
                        .spawn(&mut game.world);
                }
                4 if now + 1 < generations.len() => {
                    (now, reloads, game.mods) = (now + 1, reloads + 1, &generations[now + 1]);
                    let (mods, options) = (game.mods, || RestoreOptions::new().when_gone(|_| Remedy::Drop));
                    let mut peer = Game::<W>::unstarted(mods);
                    peer.restore(&game.save(), options()).unwrap();
                    game.lent(|runtime, state| runtime.reload_with(state, mods, options())).unwrap();
                    assert_eq!(game.checksum(), peer.checksum(), "seed {seed}, step {step}");
                }
                _ => {}
            }
            let (save, mut joiner) =
                (Save::from_bytes(game.save().as_bytes()).unwrap(), Game::<W>::unstarted(game.mods));
            let strict = joiner.restore(&save, RestoreOptions::new().refuse_broken_rules());
            let report = joiner.restore(&save, RestoreOptions::new()).unwrap();
            assert_eq!(strict.is_err(), report.warning_count() > 0, "{report}");
            let is_reported =
                report.iter().any(|it| it.path().is_some_and(|path| path.to_string() == "game.luck"));
            assert_eq!(is_reported, !(0.0..=100.0).contains(&game.state.luck), "{report}");
            warnings += report.warning_count();
            for _ in 0..2 {
                assert_eq!(joiner.checksum(), game.checksum(), "seed {seed}, step {step}");
                [&mut game, &mut joiner].into_iter().for_each(|game| game.tick().unwrap());
            }
        }
    }
    assert!(warnings > 50 && reloads > 5, "{warnings} warnings and {reloads} reloads");
}

#[test]
fn entities_stay_stale_after_hecs_is_cleared() {
    let control = "script.on_init(function() storage.old, storage.sum = {}, 0 end)
        script.on_event('tick', function()
          for _, old in ipairs(storage.old) do
            assert(not world:contains(old.entity) and not pcall(function() return old.body.size end))
          end
          for entity, body in world:find('body') do
            for _, old in ipairs(storage.old) do assert(old.entity ~= entity) end
            storage.sum = storage.sum * 7 % 1009 + body.size
          end
        end)
        script.on_event('born', function()
          for entity, body in world:find('body') do table.insert(storage.old, {entity = entity, body = body}) end
        end)";
    let mods = load(DATA, control);
    let mut game = Game::<hecs::World>::started(&mods);
    for sizes in [vec![1, 2, 3], vec![3, 1, 2, 4], vec![2, 3, 1, 4], Vec::from_iter(0..300), vec![5]] {
        game.world.clear();
        let spawned = Vec::from_iter(
            sizes.iter().map(|size| game.spawn(&format!(r#"{{"body": {{"size": {size}}}}}"#))),
        );
        let save = game.save();
        let mut joiner = game.restored(&save).unwrap();
        for game in [&mut game, &mut joiner] {
            game.lent(|runtime, state| runtime.emit(state, &Event::Tick)).unwrap();
            game.lent(|runtime, state| runtime.emit(state, &Event::Born(Birth { child: spawned[0].into() })))
                .unwrap();
        }
        assert_eq!((game.checksum(), game.world.len()), (joiner.checksum(), sizes.len() as u32));
    }
}

#[test]
fn a_world_that_is_not_cleared_keeps_its_entities_and_its_handles() {
    let mods = load(
        DATA,
        "script.on_event('born', function(e) storage.first = storage.first or e.child assert(storage.first.body) end)",
    );
    let (mut game, mut plain) = (Game::<hecs::World>::started(&mods), hecs::World::new());
    let mut spawn = |game: &mut Game<'_, hecs::World>| (game.spawn(r#"{"body": {}}"#), plain.spawn(()));
    for count in [1, 100, 100, 100, 100, 1000, 1000] {
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..count).map(|_| spawn(&mut game)).unzip();
        assert!(count > 100 || ours == theirs);
        game.lent(|runtime, state| runtime.emit(state, &Event::Born(Birth { child: ours[0].into() })))
            .unwrap();
    }

    game.world.clear();
    let hero = game.spawn(r#"{"body": {"size": 8}}"#);
    let (hero, size) =
        (game.scripts.entity_to_lua(hero).unwrap(), game.scripts.lua().load("return (...).body.size"));
    assert_eq!(game.scripts.with_world(&mut game.world, || size.call::<u8>(hero)).unwrap(), 8);
}
