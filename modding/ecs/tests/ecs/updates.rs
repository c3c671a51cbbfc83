//! Reloads and migrations in a game that has a world.

use anno::Ref;
use anno::ecs::{Blueprint, ComponentSet};
use anno::runtime::{Remedy, RestoreOptions, Save};

use crate::played::*;

crate::on_both_engines!(
    a_migration_that_fails_leaves_the_running_game_untouched,
    a_reload_mends_the_world_where_it_stands,
    a_running_game_can_be_saved_and_that_save_opens,
);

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
    let mut earlier = start::<W>(&old);
    earlier.tick().unwrap();
    let save = earlier.save().unwrap();
    let running = load_with(
        &format!("{DATA} data.item.jewel = 2"),
        BUSY,
        &[("migrations/1.lua".into(), format!("{HAVOC} error('half done')"))],
    );
    for (is_reload, has_bystander) in [(false, false), (false, true), (true, false)] {
        let [mut game, mut steady] = [(); 2].map(|()| start::<W>(if is_reload { &old } else { &running }));
        (0..3).for_each(|_| [&mut game, &mut steady].into_iter().for_each(|game| game.tick().unwrap()));
        has_bystander.then(|| spawn(&mut game.world, "{}"));
        let before = Components::snapshot(&game.world);
        let failure = match is_reload {
            true => reload(&mut game, &broken).unwrap_err(),
            false => restore(&mut game, &save, RestoreOptions::new()).unwrap_err(),
        };
        assert!(failure.to_string().contains("half done"), "{failure}");
        // A snapshot has the handles too.
        assert_eq!(Components::snapshot(&game.world), before);
        for _ in 0..3 {
            assert_eq!(checksum(&game), checksum(&steady));
            [&mut game, &mut steady].into_iter().for_each(|game| game.tick().unwrap());
        }
    }
}

fn a_reload_mends_the_world_where_it_stands<W: World>() {
    let (old, fewer, new) = (load(DATA, BUSY), load(RENAMED_DATA, BUSY), migrating(HAVOC));
    let mut game = start::<W>(&old);
    game.tick().unwrap();
    let chest = spawn(&mut game.world, r#"{"cargo": {"item": "gem"}}"#);
    let refusal = reload(&mut game, &fewer).unwrap_err().to_string();
    assert!(refusal.contains(r#"components.cargo.item: the item "gem" is gone"#), "{refusal}");
    reload(&mut game, &old).unwrap();

    let (peer, _) = Game::<W>::restore(&new, &game.save().unwrap(), RestoreOptions::new()).unwrap();
    reload(&mut game, &new).unwrap();
    assert_eq!(checksum(&game), checksum(&peer));
    let check = "script.on_event('born', function(event) game.pay(event.child.cargo.item) end)";
    let files = [RENAME, ("migrations/1.lua", "")].map(|(path, text)| (path.into(), text.into()));
    reload(&mut game, &load_with(RENAMED_DATA, check, &files)).unwrap();
    emit(&mut game, born(chest));
    assert_eq!(game.game.gold, 2);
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
        let mut game = start::<W>(&generations[0]);
        for step in 0..16 {
            let number = random.choice([0.5, 1.0, 120.0, -1.0, f64::NAN, f64::INFINITY]).unwrap();
            let names = ["ore".into(), "nope".into(), format!("kept{now}"), format!("lost{now}")];
            let item = Ref::new(random.choice(names).unwrap());
            match random.u8(..6) {
                0 => game.game.luck = number,
                1 => game.game.wishes.push(item),
                2 | 3 => {
                    let body = Some(Body { size: step, friend: game.game.leader, heat: number as f32 });
                    Blueprint::new(&Components { body, cargo: Some(Cargo { item }), ..Default::default() })
                        .spawn(&mut game.world);
                }
                4 if now + 1 < generations.len() => {
                    (now, reloads, game.mods) = (now + 1, reloads + 1, &generations[now + 1]);
                    let (mods, options) = (game.mods, || RestoreOptions::new().when_gone(|_| Remedy::Drop));
                    let (peer, _) = Game::<W>::restore(mods, &game.save().unwrap(), options()).unwrap();
                    game.runtime.reload_with((&mut game.game, &mut game.world), mods, options()).unwrap();
                    assert_eq!(checksum(&game), checksum(&peer), "seed {seed}, step {step}");
                }
                _ => {}
            }
            let save = Save::from_bytes(game.save().unwrap().as_bytes()).unwrap();
            let strict = Game::<W>::restore(game.mods, &save, RestoreOptions::new().refuse_broken_rules());
            let (mut joiner, report) = Game::<W>::restore(game.mods, &save, RestoreOptions::new()).unwrap();
            assert_eq!(strict.is_err(), report.warning_count() > 0, "{report}");
            let is_reported =
                report.iter().any(|it| it.path().is_some_and(|path| path.to_string() == "game.luck"));
            assert_eq!(is_reported, !(0.0..=100.0).contains(&game.game.luck), "{report}");
            warnings += report.warning_count();
            for _ in 0..2 {
                assert_eq!(checksum(&joiner), checksum(&game), "seed {seed}, step {step}");
                [&mut game, &mut joiner].into_iter().for_each(|game| game.tick().unwrap());
            }
        }
    }
    assert!(warnings > 50 && reloads > 5, "{warnings} warnings and {reloads} reloads");
}
