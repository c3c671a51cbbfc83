//! World checksums, and the diff that explains them.

use anno::ecs::{ComponentSet, Snapshot};

use crate::game::{Components, Game, Position, World};

crate::on_both_engines!(
    the_checksum_ignores_order_and_what_is_omitted,
    the_checksum_is_that_of_version_1,
    the_diff_names_each_cause
);

const TWO: &str = "a = world:spawn(goblin) b = world:spawn(goblin, {position = {x = 0}, score = 1}) ";

fn the_checksum_ignores_order_and_what_is_omitted<W: World>() {
    let expected = Game::<hecs::World>::after(TWO);
    for script in [
        TWO,
        "world:spawn(goblin, {position = {x = 0}, score = 1}) world:spawn(goblin)",
        &format!("world:spawn{{sparkle = {{}}}} world:despawn(world:spawn(goblin)) {TWO}"),
        &format!("{TWO} a.sparkle = {{}} b.health.flash = 9 b.position.x = -0.0"),
        &format!("{TWO} a.enemy = nil a.enemy = {{}}"),
    ] {
        let game = Game::<W>::after(script);
        assert_eq!(game.checksum(), expected.checksum(), "{script}");
        assert_eq!(game.snapshot().diff(&expected.snapshot()), [], "{script}");
    }
}

/// The worlds have gaps, twins, and entities that have moved between archetypes.
fn the_checksum_is_that_of_version_1<W: World>() {
    fn hash<T: anno::Reflect>(value: T) -> u64 {
        anno::checksum::of(&value).into()
    }
    for (seed, count) in [0, 1, 5, 40, 40, 3000].into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let (mut script, mut expected) =
            (format!("e = {{}} for i = 1, {count} do e[i] = world:spawn{{}} end "), vec![]);
        let mut order = Vec::from_iter(1..=count);
        random.shuffle(&mut order);
        for entity in order {
            let number = random.u16(..500);
            let mut parts = vec![
                ("position", format!("{{x = {number}}}"), hash((f32::from(number), 0_f32))),
                ("health", "{points = 7, wounds = {1}}".into(), hash((7_u8, vec![1_u8]))),
                ("score", number.to_string(), hash(u32::from(number))),
                ("enemy", "{}".into(), hash(())),
            ];
            parts.retain(|_| random.bool());
            parts.iter().for_each(|(name, value, _)| script += &format!("e[{entity}].{name} = {value} "));
            let mut list = Vec::from_iter(parts.iter().map(|part| (hash(part.0.to_string()), part.2)));
            list.sort();
            if random.u8(..8) == 0 {
                script += &format!("world:despawn(e[{entity}]) ");
            } else if !list.is_empty() {
                expected.push(hash(list));
            }
        }
        expected.sort();
        assert_eq!(u64::from(Game::<W>::after(&script).checksum()), hash(expected), "seed {seed}");
    }
}

fn the_diff_names_each_cause<W: World>() {
    for (change, expected) in [
        ("b.health.points = 29 b.health.flash = 1", &["b: health.points: 30 -> 29"][..]),
        ("a.position.y = 0.1", &["a: position.y: 2.0 -> 0.1"]),
        ("a.health.wounds[1] = 4", &["a: health.wounds[0]: (absent) -> 4"]),
        ("a.loot.item = 'gem'", &[r#"a: loot.item: "coin" -> "gem""#]),
        ("b.score = 2", &["b: score: 1 -> 2"]),
        ("b.enemy = nil", &["b: enemy: (present) -> (absent)"]),
        ("a.position.x, b.position.x = 0, 1", &["a: position.x: 1.0 -> 0.0", "b: position.x: 0.0 -> 1.0"]),
        ("c = world:spawn{enemy = {}}", &["c (only in the second world): enemy: (absent) -> (present)"]),
    ] {
        let (ours, mut theirs) = (Game::<W>::after(TWO), Game::<W>::after(&format!("{TWO} {change}")));
        assert_ne!(ours.checksum(), theirs.checksum(), "{change}");
        let expected: Vec<_> = (expected.iter().map(|line| line.split_at(1)))
            .map(|(name, rest)| theirs.text(&format!("tostring({name}):match('entity %w+')")) + rest)
            .collect();
        let found: Vec<_> =
            ours.snapshot().diff(&theirs.snapshot()).iter().map(ToString::to_string).collect();
        assert_eq!(found, expected, "{change}");
    }
}

#[test]
fn twins_do_not_cancel_out() {
    let after = |count| Game::<hecs::World>::after(&format!("for _ = 1, {count} do world:spawn(goblin) end"));
    assert_ne!(after(1).checksum(), after(3).checksum());
    assert_eq!(after(2).snapshot().diff(&after(1).snapshot())[0].entities(), [Some("1v1"), None]);
}

#[test]
fn entities_pair_up_when_their_handles_are_shifted() {
    let three = "all = {} for x = 1, 3 do all[x] = world:spawn{position = {x = x}} end";
    let ours = Game::<hecs::World>::after(three);
    let theirs = Game::<hecs::World>::after(&format!("world:spawn{{}} {three} all[2].position.y = 1"));
    let found = ours.snapshot().diff(&theirs.snapshot());
    assert_eq!(
        Vec::from_iter(found.iter().map(ToString::to_string)),
        ["entity 1v1 (2v1 in the second world): position.y: 0.0 -> 1.0"]
    );
}

#[test]
fn a_nan_travels_in_a_snapshot() {
    let snapshot = |x| {
        let mut world = hecs::World::new();
        world.spawn((Position { x, y: 0.0 },));
        Components::snapshot(&world)
    };
    let received: Snapshot =
        anno::json::from_str(&anno::json::to_string(&snapshot(f32::NAN)).unwrap()).unwrap();
    let found = &snapshot(1.0).diff(&received)[0];
    assert_eq!(
        (found.component(), found.field(), found.values()),
        ("position", "x", [Some("1.0"), Some("NaN")])
    );
}
