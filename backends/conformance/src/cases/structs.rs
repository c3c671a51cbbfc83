//! Structs: their keys, defaults, parents and validators.

use anno::ProblemKind::{Invalid, Missing, Repeated, UnknownKey, WrongType};
use anno::units::Watts;
use anno_derive::Reflect;

use crate::suite::{Suite, v};

#[derive(Reflect, Debug, PartialEq)]
#[anno(rename_all = "kebab-case")]
struct Machine {
    #[anno(required)]
    image: String,
    #[anno(required, alias = "categories")]
    recipe_categories: Vec<String>,
    energy_usage: Option<Watts>,
    #[anno(default = Some(2), rename = "slots")]
    module_slots: Option<u8>,
    #[anno(skip)]
    cache: u8,
}

#[derive(Reflect, Debug, PartialEq)]
struct Entity {
    #[anno(default = 100, range = 1..=1000)]
    health: u32,
}

#[derive(Reflect, Debug, PartialEq)]
struct Extends<P> {
    #[anno(flatten)]
    parent: P,
    tags: Vec<String>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Turret {
    #[anno(flatten)]
    building: Extends<Entity>,
    #[anno(required)]
    range: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(positional)]
struct Color {
    r: f32,
    g: f32,
    b: f32,
    #[anno(default = 1.0)]
    a: f32,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(default, ignore_case, allow_unknown)]
struct Settings {
    volume: u8,
    muted: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { volume: 80, muted: false }
    }
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(transparent)]
struct Id(u16);

#[derive(Reflect, Debug, PartialEq)]
struct Marker;

#[derive(Reflect, Debug, PartialEq)]
struct Node {
    kids: Vec<Node>,
    next: Option<Box<Node>>,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(validate = ordered)]
struct Interval {
    min: u8,
    max: u8,
}

fn ordered(interval: &Interval) -> Result<(), String> {
    if interval.min <= interval.max { Ok(()) } else { Err("min is above max".into()) }
}

pub(super) fn cases(s: &mut impl Suite) {
    let machine = |module_slots| Machine {
        image: "a.png".into(),
        recipe_categories: vec![],
        energy_usage: None,
        module_slots,
        cache: 0,
    };
    s.writes("none is absent", v!({image: "a.png", "recipe-categories": [], slots: 4}), machine(Some(4)));
    let input = v!({image: "a.png", "recipe-categories": [], slots: null});
    s.writes("none is null where absence is not", input, machine(None));
    s.reads("an alias and a default", v!({image: "a.png", categories: []}), machine(Some(2)));
    let input = v!({image: "a.png", categories: [], "energy-usage": null});
    s.reads("null for an optional field", input, machine(Some(2)));
    let three = &[("image", Missing), ("recipe-categories", Missing), ("energy-usage", WrongType)];
    s.refuses::<Machine>("three errors in one run", v!({"energy-usage": true}), three);
    let input = v!({image: null, categories: []});
    s.refuses::<Machine>("a bad field is not also missing", input, &[("image", WrongType)]);
    let input = v!({image: "", categories: [], "recipe-categories": []});
    s.refuses::<Machine>("a name and its alias", input, &[("recipe-categories", Repeated)]);
    let input = v!({image: "", categories: [], cache: 1});
    s.refuses::<Machine>("a skipped field", input, &[("cache", UnknownKey)]);
    let input = v!({a: {b: [1, {c: "}"}], d: []}, image: 1, categories: []});
    s.refuses::<Machine>("a table under an unknown key", input, &[("a", UnknownKey), ("image", WrongType)]);

    s.reads("an empty table for a struct", v!({}), Entity { health: 100 });
    s.reads("an empty list for a struct", v!([]), Entity { health: 100 });
    s.reads("the top of a range", v!({health: 1000}), Entity { health: 1000 });
    s.refuses::<Entity>("above a range", v!({health: 1001}), &[("health", Invalid)]);
    s.refuses::<Entity>("below a range", v!({health: 0}), &[("health", Invalid)]);
    s.refuses::<Entity>("a key in the wrong case", v!({Health: 1}), &[("Health", UnknownKey)]);
    s.refuses::<Entity>("a list for a struct", v!([1]), &[("", WrongType)]);
    s.refuses::<Entity>("a scalar for a struct", v!(1), &[("", WrongType)]);

    let turret = |health| Turret { building: Extends { parent: Entity { health }, tags: vec![] }, range: 5 };
    s.writes("flattened parents", v!({health: 9, tags: [], range: 5}), turret(9));
    s.reads("an empty table in a parent", v!({tags: {}, range: 5}), turret(100));
    s.refuses::<Turret>("an unknown key with parents", v!({helth: 9, range: 5}), &[("helth", UnknownKey)]);
    s.refuses::<Turret>(
        "a bad field of a parent",
        v!({health: 0}),
        &[("health", Invalid), ("range", Missing)],
    );

    let color = |a| Color { r: 1.0, g: 0.5, b: 0.0, a };
    s.writes("positional writes names", v!({r: 1, g: 0.5, b: 0, a: 0.25}), color(0.25));
    s.reads("fields by position", v!([1, 0.5, 0, 0.25]), color(0.25));
    s.reads("some fields by position", v!([1, 0.5]), color(1.0));
    s.refuses::<Color>("too many positions", v!([1, 1, 1, 1, 1]), &[("[4]", UnknownKey)]);
    s.refuses::<Color>("a bad field by position", v!([1, "x"]), &[("[1]", WrongType)]);

    s.reads("a struct's own default", v!({muted: true}), Settings { volume: 80, muted: true });
    s.reads("keys in any case", v!({VOLUME: 3}), Settings { volume: 3, muted: false });
    s.reads("unknown keys that are allowed", v!({extra: [{a: 1}], volume: 80}), Settings::default());
    s.refuses::<Settings>("one key in two cases", v!({Muted: true, muted: true}), &[("muted", Repeated)]);

    s.writes("a transparent struct", v!(7), Id(7));
    s.refuses::<Id>("a list for a transparent struct", v!([7]), &[("", WrongType)]);
    s.writes("a unit struct", v!({}), Marker);
    s.refuses::<Marker>("a key in a unit struct", v!({a: 1}), &[("a", UnknownKey)]);

    let leaf = || Node { kids: vec![], next: None };
    let tree = Node { kids: vec![leaf()], next: Some(Box::new(leaf())) };
    s.writes("a recursive struct", v!({kids: [{kids: []}], next: {kids: []}}), tree);
    let input = v!({kids: [{}, {next: {kids: 1}}]});
    s.refuses::<Node>("a deep path", input, &[("kids[1].next.kids", WrongType)]);

    s.reads("a validator that accepts", v!({min: 1, max: 2}), Interval { min: 1, max: 2 });
    s.refuses::<Interval>("a validator that refuses", v!({min: 2, max: 1}), &[("", Invalid)]);
    s.refuses::<Interval>("a bad field is not validated", v!({min: 2, max: "x"}), &[("max", WrongType)]);
}
