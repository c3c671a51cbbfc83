//! A game that is rewound goes on exactly as one that never was, whatever the scripts keep.

use std::sync::Arc;

use anno::lua::mlua::state::{GcGenParams, GcIncParams, GcMode};
use anno::mods::{LoadedMods, Loader, Source};
use anno::runtime::{Checkpoint, Remedy, RestoreOptions, Runtime};
use anno::sandbox::Limits;
use anno::{Ref, Reflect};
use indexmap::{IndexMap, IndexSet};

use crate::game::{Data, Diary, Event, mods, runtime, script, thing_count};

struct Game {
    mods: LoadedMods<Arc<Data>>,
    runtime: Runtime<Event, Diary>,
    diary: Diary,
}

impl Game {
    fn new(control: &str) -> Self {
        let mods = mods(control);
        Self::of(runtime(&mods), mods)
    }

    fn with_memory(control: &str, bytes: usize) -> Self {
        let mods = mods(control);
        Self::of(Runtime::with_limits(&mods, Limits::new().memory(bytes)).unwrap(), mods)
    }

    fn of(mut runtime: Runtime<Event, Diary>, mods: LoadedMods<Arc<Data>>) -> Self {
        let mut diary = Diary::default();
        runtime.start(&mut diary).unwrap();
        Self { mods, runtime, diary }
    }

    /// Gives the lines that the tick has noted, or its error.
    fn tick(&mut self) -> String {
        let before = self.diary.lines.len();
        let outcome = self.runtime.emit(&mut self.diary, &Event::Tick);
        outcome.map_or_else(|report| report.to_string(), |()| self.diary.lines[before..].join(" "))
    }

    /// The same, with the work that it has taken.
    fn measured_tick(&mut self) -> (String, u64) {
        self.runtime.set_profiling(true);
        (self.tick(), self.runtime.profile().mods.iter().map(|(_, cost)| cost.work).sum())
    }

    fn snapshot(&self) -> Checkpoint {
        let mut checkpoint = Checkpoint::new();
        self.runtime.snapshot(&self.diary, &mut checkpoint).unwrap();
        checkpoint
    }

    fn rewind(&mut self, checkpoint: &Checkpoint) {
        assert!(self.runtime.rewind(&mut self.diary, checkpoint).unwrap().is_empty());
    }

    fn checksum(&self) -> u64 {
        self.runtime.checksum(&self.diary).unwrap().into()
    }

    fn saved(&self) -> Vec<u8> {
        self.runtime.save(&self.diary).unwrap().as_bytes().to_vec()
    }
}

/// Something that a game may do after it has filled a checkpoint.
type Step = fn(&mut Game, &mut Checkpoint);

/// Handlers and timers that come and go.
const TASKS: &str = "
    local handles = {}
    script.every(2, function()
      local n, at = 0, math.random(4)
      local function count() n = n + 1 game.note('task ' .. at .. ': ' .. n) end
      if handles[at] then handles[at]:cancel() end
      handles[at] = at == 1 and script.after(3, count) or at == 2 and script.every(1, count) or script.on_event('tick', count)
    end)";

#[test]
fn a_game_that_is_rewound_at_random_ticks_ends_as_one_that_never_is() {
    const RING: usize = 5;
    let cases = std::env::var("ANNO_SAVE_CASES").map_or(60, |count| count.parse().unwrap());
    for seed in 0..cases {
        let random = &mut fastrand::Rng::with_seed(seed);
        let things: Vec<_> = (0..8).map(|_| random.usize(1..=thing_count())).collect();
        let control = script(random, things.into_iter()) + TASKS;
        let (mut plain, mut game) = (Game::new(&control), Game::new(&control));
        // The last tick runs out of work, and the state after it shows how much the rest of it has cost.
        let expected: Vec<_> =
            (0..=24).map(|_| (plain.checksum(), plain.saved(), plain.measured_tick())).collect();
        match seed % 3 {
            0 => {}
            1 => {
                _ = game
                    .runtime
                    .lua()
                    .gc_set_mode(GcMode::Generational(GcGenParams::default().minor_multiplier(1)))
            }
            _ => {
                _ = game
                    .runtime
                    .lua()
                    .gc_set_mode(GcMode::Incremental(GcIncParams::default().pause(0).step_size(6)))
            }
        }
        let (mut ring, mut tick): ([(usize, Checkpoint); RING], _) = (Default::default(), 0);
        ring.iter_mut().for_each(|(_, checkpoint)| *checkpoint = game.snapshot());
        for step in 0.. {
            let (at, checkpoint) = &mut ring[random.usize(..RING)];
            match random.u8(0..8) {
                0..3 => *at = game.runtime.snapshot(&game.diary, checkpoint).map(|()| tick).unwrap(),
                // That may be a later tick than this one.
                3 | 4 if step < 80 => {
                    tick = game.runtime.rewind(&mut game.diary, checkpoint).map(|_| *at).unwrap()
                }
                5 => game.runtime.lua().gc_collect().unwrap(),
                6 => _ = game.runtime.lua().gc_step().unwrap(),
                _ => {}
            }
            let (checksum, saved, lines) = &expected[tick];
            if random.u8(0..3) == 0 || tick == 24 {
                assert_eq!(game.checksum(), *checksum, "seed {seed}, tick {tick}");
                assert!(game.saved() == *saved, "seed {seed}, tick {tick}");
            }
            if tick == 24 {
                break;
            }
            if random.u8(0..4) > 0 {
                assert_eq!(game.measured_tick(), *lines, "seed {seed}, tick {tick}");
                tick += 1;
            }
        }
    }
}

#[test]
fn each_change_to_a_loaded_table_is_hashed_and_undone() {
    for change in [
        "t.a = 2",
        "t.a = nil",
        "t.c = 1",
        "t[1] = 5",
        "t[2] = 5",
        "t[4] = 5",
        "rawset(t, 'a', 2)",
        "table.insert(t, 1, 0)",
        "table.remove(t)",
        "table.move({7}, 1, 1, 1, t)",
        "table.sort(list)",
        "setmetatable(t, nil)",
        "setmetatable(t, {})",
        "setmetatable(list, class)",
        "setmetatable({}, {__newindex = t}).a = 2",
        "class.__index = nil local _ = t.absent",
        "t.a = nil t.a = 1",
        "t = {}",
    ] {
        let mut game = Game::new(&format!(
            "local class = {{__index = function() return 'inherited' end}}
            local t, list = setmetatable({{1, nil, 3, a = 1, b = 1}}, class), {{2, 1}}
            script.on_event('tick', function() game.note(t.absent .. #list .. type(class)) {change} end)"
        ));
        let (before, checkpoint) = (game.checksum(), game.snapshot());
        for _ in 0..2 {
            assert_eq!(game.tick(), "inherited2table", "{change}");
            game.diary.lines.clear();
            assert_ne!(game.checksum(), before, "{change}");
            game.runtime.lua().gc_collect().unwrap();
            game.rewind(&checkpoint);
            assert_eq!(game.checksum(), before, "{change}");
        }
    }
}

#[test]
fn a_coroutine_whose_stack_has_overflowed_is_rewound() {
    let mut game = Game::with_memory(
        "local function deep() return 1 + deep() end
        local thread = coroutine.create(function() coroutine.yield() deep() end)
        coroutine.resume(thread)
        script.on_event('tick', function() game.note(select(2, coroutine.resume(thread))) end)",
        256 << 20,
    );
    let (checkpoint, first) = (game.snapshot(), game.tick());
    assert!(first.contains("stack overflow"), "{first}");
    game.rewind(&checkpoint);
    assert_eq!(game.tick(), first);
}

#[test]
fn a_mod_that_was_switched_off_since_is_on_again() {
    let mut game =
        Game::new("script.on_event('tick', function() game.note(remote.call('other', 'keep', 1) .. '') end)");
    let checkpoint = game.snapshot();
    ["m", "base"].into_iter().for_each(|name| game.runtime.switch_off(name));
    let off = game.snapshot();
    game.rewind(&checkpoint);
    assert_eq!(game.tick(), "1");
    game.rewind(&off);
    assert_eq!(game.tick(), "");
}

#[test]
fn snapshots_do_not_move_the_memory_limit() {
    // Each tick lets go of a third of the limit, in a string, a cancelled handler and an old table. The last fills the rest.
    let control = "local tick, old, handler = 0, {{}, {}, {}, {}, {}, {}, {}, {}, {}}, nil
        script.on_event('tick', function()
          tick = tick + 1
          storage.text = nil
          if handler then handler:cancel() end
          local text = ('y'):rep(1 << 20)
          storage.text, handler = ('x'):rep(1 << 20), script.on_event('m:never', function() return text end)
          for i = 1, 1 << 16 do old[tick][i] = i end
          old[tick] = false
          while tick == 9 do storage[#storage + 1] = ('z'):rep(1 << 16) game.note('') end
        end)";
    let [plain, with_ring] = [0, 9].map(|length| {
        let mut game = Game::with_memory(control, 10 << 20);
        let mut ring = Vec::new();
        for _ in 0..8 {
            ring.extend((ring.len() < length).then(|| game.snapshot()));
            assert_eq!(game.tick(), "");
        }
        ring.last().inspect(|last| (game.rewind(last), game.tick()).0);
        assert!(game.tick().contains("memory limit"));
        game.diary.lines.len()
    });
    assert!(plain > 100 && plain.abs_diff(with_ring) <= 1, "{plain} and {with_ring}");
}

#[test]
fn a_script_cannot_hide_memory_in_the_objects_of_a_snapshot() {
    let mut game = Game::with_memory(
        "script.on_init(function()
          for i = 1, 40 do
            local variable
            storage[i] = {{}, function(text) variable = text end, coroutine.wrap(function(_) coroutine.yield() end)}
          end
        end)
        script.on_event('tick', function()
          for i = 1, 40 do
            local text = ('x'):rep(1 << 20)
            storage[i][1][1] = text storage[i][2](text) storage[i][3](text)
            storage[i] = nil
          end
        end)",
        8 << 20,
    );
    let (checkpoint, before) = (game.snapshot(), game.checksum());
    assert_eq!(game.tick(), "");
    game.runtime.lua().gc_collect().unwrap();
    assert!(game.runtime.lua().used_memory() < 1 << 20);
    game.rewind(&checkpoint);
    assert_eq!((game.checksum(), game.tick()), (before, String::new()));
}

#[test]
fn a_checkpoint_lets_go_when_it_is_refilled_or_dropped_or_its_scripts_are() {
    let control =
        "script.on_event('tick', function() storage.text = not storage.text and ('x'):rep(4 << 20) end)";
    let ways: [Step; 3] = [
        |game, checkpoint| game.runtime.snapshot(&game.diary, checkpoint).unwrap(),
        |_, checkpoint| *checkpoint = Checkpoint::new(),
        |game, _| game.runtime.reload(&mut game.diary, &game.mods).unwrap(),
    ];
    for let_go in ways {
        let mut game = Game::with_memory(control, 32 << 20);
        let is_held = |game: &Game| {
            game.runtime.lua().gc_collect().is_ok() && game.runtime.lua().used_memory() > 4 << 20
        };
        let (_, mut checkpoint, _) = (game.tick(), game.snapshot(), game.tick());
        assert!(is_held(&game));
        let_go(&mut game, &mut checkpoint);
        assert!(!is_held(&game));
    }
}

#[test]
fn a_checkpoint_of_other_scripts_is_refused_and_changes_nothing() {
    let control = "local n = 0 script.on_event('tick', function() n = n + 1 game.note(n .. '') end)";
    let ways: [(Step, _); 4] = [
        (|_, checkpoint| *checkpoint = Checkpoint::new(), "this checkpoint is empty"),
        (
            |game, checkpoint| *checkpoint = Game::of(runtime(&game.mods), mods("")).snapshot(),
            "of another runtime",
        ),
        (|game, _| game.runtime.reload(&mut game.diary, &game.mods).unwrap(), "before a reload"),
        (
            |game, _| _ = game.runtime.restore(&game.runtime.save(&game.diary).unwrap()).unwrap(),
            "or a restore",
        ),
    ];
    for (outdate, message) in ways {
        let mut game = Game::new(control);
        let (mut checkpoint, _) = (game.snapshot(), game.tick());
        outdate(&mut game, &mut checkpoint);
        let before = game.checksum();
        let refusal = game.runtime.rewind(&mut game.diary, &checkpoint).unwrap_err().to_string();
        assert!(refusal.contains(message) && refusal.contains("the game is not rewound"), "{refusal}");
        assert_eq!(game.checksum(), before);
        game.runtime.snapshot(&game.diary, &mut checkpoint).unwrap();
        assert_eq!(game.tick(), "2");
        game.rewind(&checkpoint);
        assert_eq!(game.checksum(), before);
    }
}

#[test]
fn a_checkpoint_outlasts_a_reload_that_fails() {
    let control =
        "local t = {n = 0} script.on_event('tick', function() t.n = t.n + 1 game.note(t.n .. '') end)";
    let mut game = Game::new(control);
    let (checkpoint, before, _) = (game.snapshot(), game.checksum(), game.tick());
    // The new scripts have loaded, and have a baseline of their own, when this fails.
    let newer =
        [("info.json", r#"{"name": "newer", "version": "1"}"#), ("control.lua", "script.on_init(error)")];
    let failing = Loader::<Data>::new().source(Source::embedded(newer)).load().unwrap().into_shared();
    let options = RestoreOptions::new().when_gone(|_| Remedy::Drop);
    let failure = game.runtime.reload_with(&mut game.diary, &failing, options).unwrap_err().to_string();
    assert!(failure.contains("in mod `newer`"), "{failure}");
    game.runtime.lua().gc_collect().unwrap();
    game.rewind(&checkpoint);
    assert_eq!((game.checksum(), game.tick()), (before, "1".into()));
}

#[test]
fn the_state_of_the_game_is_rewound_in_place() {
    #[derive(Default, Reflect)]
    struct Shop {
        #[anno(range = 0.0..=1.0)]
        discount: f64,
        queue: IndexMap<String, u8>,
        seen: IndexSet<u8>,
        offer: Option<Ref<super::Item>>,
        #[anno(skip)]
        frames_drawn: u32,
    }
    #[anno::api]
    impl Shop {
        fn offer(&mut self, item: Ref<super::Item>) {
            self.offer = Some(item);
        }
    }
    let files = [
        ("info.json", super::INFO),
        ("data.lua", "data.item.a = {size = 7}"),
        ("control.lua", "script.on_init(function() game.offer('a') end)"),
    ];
    let loaded = Loader::<super::Data>::new().source(Source::embedded(files)).load().unwrap().into_shared();
    let (mut runtime, mut checkpoint) = (Runtime::<Event, Shop>::new(&loaded).unwrap(), Checkpoint::new());
    let queue = IndexMap::from([("b".into(), 1), ("a".into(), 2)]);
    let mut shop = Shop { discount: f64::NAN, queue, seen: [2, 1].into(), ..Shop::default() };
    assert!(runtime.snapshot(&shop, &mut checkpoint).unwrap_err().to_string().contains("not been started"));
    runtime.start(&mut shop).unwrap();
    runtime.snapshot(&shop, &mut checkpoint).unwrap();

    (shop.discount, shop.offer, shop.frames_drawn) = (0.5, None, 9);
    shop.queue.reverse();
    shop.seen.reverse();
    let checkpoint = std::thread::spawn(|| checkpoint).join().unwrap();
    runtime.rewind(&mut shop, &checkpoint).unwrap();
    assert!(shop.discount.is_nan() && shop.queue.keys().eq(["b", "a"]) && shop.seen.iter().eq(&[2, 1]));
    assert_eq!((loaded.data.item[shop.offer.as_ref().unwrap()].size, shop.frames_drawn), (7, 9));
}
