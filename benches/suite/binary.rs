//! The binary format beside postcard, rmp-serde and bitcode. All sides are first checked to agree.

use std::collections::BTreeMap;

use anno::{Prototypes, Reflect};
use anno_benches::Goal::Faster;
use anno_benches::{race, report, time};
use bitcode::{Decode, Encode};
use mlua::Lua;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::shared::machine::{Machine, Name, Power, RecipeCategory};
use crate::shared::workload::Workload;

const COUNT: usize = 10_000;

#[derive(Reflect, Serialize, Deserialize, Encode, Decode, Clone, PartialEq, Debug)]
struct Entity {
    id: u32,
    name: String,
    position: Vector,
    velocity: Vector,
    health: u16,
    #[anno(required)]
    order: Order,
    target: Option<u32>,
    inventory: Vec<Stack>,
}

#[derive(Reflect, Serialize, Deserialize, Encode, Decode, Clone, PartialEq, Debug, Default)]
struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Reflect, Serialize, Deserialize, Encode, Decode, Clone, PartialEq, Debug)]
enum Order {
    Idle,
    Walk(Vector),
    Mine { depth: u8 },
}

#[derive(Reflect, Serialize, Deserialize, Encode, Decode, Clone, PartialEq, Debug)]
struct Stack {
    item: u16,
    count: u16,
}

/// Declares a later version of a struct, which both libraries read by the same aliases and defaults.
macro_rules! later {
    ($name:ident { $($field:ident $(was $old:literal)?: $ty:ty),* }) => {
        #[derive(Reflect, Deserialize, PartialEq, Debug, Default)]
        #[serde(deny_unknown_fields)]
        struct $name {
            #[serde(default)]
            added: u8,
            $(#[serde(default)] $(#[anno(alias = $old)] #[serde(alias = $old)])? $field: $ty),*
        }
    };
}

// Every struct has gained a field, and has had fields moved and some renamed or widened.
later!(LaterEntity {
    inventory: Vec<LaterStack>, target: Option<u64>, order: LaterOrder, hit_points was "health": u32,
    velocity: LaterVector, position: LaterVector, name: String, id: u64
});
later!(LaterVector { z: f32, x: f32, y: f32 });
later!(LaterStack { amount was "count": u32, item: u32 });
later!(LaterMachine {
    rotatable: bool, health was "max_health": u64, crafting_speed: f64, next_upgrade: Option<Name<Machine>>,
    recipe_categories: Vec<Name<RecipeCategory>>, energy_usage: Power, collision: SmallVec<[LaterCollision; 2]>,
    image: LaterImage, title: String
});
later!(LaterImage { west: Option<LaterSprite>, south: Option<LaterSprite>, east: Option<LaterSprite>, north: LaterSprite });
later!(LaterSprite {
    draw_as_shadow: bool, scale: f64, frames was "frame_count": u32, x: u32, y: u32, width: u32, height: u32, file: String
});
later!(LaterCollision { r#box: [[f64; 2]; 2], mask: u64 });

#[derive(Reflect, Deserialize, PartialEq, Debug, Default)]
enum LaterOrder {
    Flee,
    Mine {
        depth: u16,
    },
    #[anno(alias = "Walk")]
    #[serde(alias = "Walk")]
    Go(LaterVector),
    #[default]
    Idle,
}

fn entity(n: usize) -> Entity {
    let vector = |scale: f32| Vector { x: n as f32 * scale, y: (n % 97) as f32 * -scale, z: scale };
    Entity {
        id: n as u32,
        name: format!("droid-{n}"),
        position: vector(1.25),
        velocity: vector(0.01),
        health: (n % 500) as u16,
        order: [Order::Idle, Order::Walk(vector(3.5)), Order::Mine { depth: n as u8 }][n % 3].clone(),
        target: n.is_multiple_of(2).then_some((n * 7 % COUNT) as u32),
        inventory: (0..n % 4)
            .map(|slot| Stack { item: (n + slot) as u16 % 300, count: n as u16 % 100 })
            .collect(),
    }
}

pub(crate) fn entities() {
    let entities: Vec<Entity> = (0..COUNT).map(entity).collect();
    let bytes = beside_serde(&entities, &entities);
    changed::<Vec<LaterEntity>, Vec<LaterEntity>>(&bytes, &entities, |ours, theirs| ours == theirs);

    let packed = bitcode::encode(&entities);
    assert!(bitcode::decode::<Vec<Entity>>(&packed).unwrap() == entities);
    let write = race(|| time(|| anno_binary::to_vec(&entities)), || time(|| bitcode::encode(&entities)));
    let read = race(
        || time(|| anno_binary::from_slice::<Vec<Entity>>(&bytes)),
        || time(|| bitcode::decode::<Vec<Entity>>(&packed)),
    );
    beside_bitcode("its own derive", write, read, bytes.len(), packed.len());
}

pub(crate) fn machines() {
    let lua = Lua::new();
    let ours: Prototypes<Machine> = anno::lua::from_value(&lua, &Machine::table(&lua, COUNT)).unwrap();
    // Both copies are made from the same text, so that they lie alike in memory.
    let json = anno::json::to_string(&ours).unwrap();
    let ours: Prototypes<Machine> = anno::json::from_str(&json).unwrap();
    let theirs: BTreeMap<String, Machine> = serde_json::from_str(&json).unwrap();
    let bytes = beside_serde(&ours, &theirs);
    changed::<Prototypes<LaterMachine>, BTreeMap<String, LaterMachine>>(&bytes, &theirs, |ours, theirs| {
        ours.iter().eq(theirs.iter().map(|(name, machine)| (&**name, machine)))
    });

    // Its own derive does not take anno's references.
    let packed = bitcode::serialize(&theirs).unwrap();
    assert!(bitcode::deserialize::<BTreeMap<String, Machine>>(&packed).unwrap() == theirs);
    let write = race(|| time(|| anno_binary::to_vec(&ours)), || time(|| bitcode::serialize(&theirs)));
    let read = race(
        || time(|| anno_binary::from_slice::<Prototypes<Machine>>(&bytes)),
        || time(|| bitcode::deserialize::<BTreeMap<String, Machine>>(&packed)),
    );
    beside_bitcode("through serde", write, read, bytes.len(), packed.len());
}

/// Writes and reads unchanged types, and gives anno's bytes.
fn beside_serde<A: Reflect + PartialEq, S: Serialize + DeserializeOwned + PartialEq>(
    ours: &A,
    theirs: &S,
) -> Vec<u8> {
    let bytes = anno_binary::to_vec(ours).unwrap();
    let (card, named) = (postcard::to_allocvec(theirs).unwrap(), rmp_serde::to_vec_named(theirs).unwrap());
    let read = || anno_binary::from_slice::<A>(&bytes).unwrap();
    let (read_card, read_named) =
        (|| postcard::from_bytes::<S>(&card).unwrap(), || rmp_serde::from_slice::<S>(&named).unwrap());
    assert!(
        read() == *ours && read_card() == *theirs && read_named() == *theirs,
        "a format changed the value"
    );

    let write = race(|| time(|| anno_binary::to_vec(ours)), || time(|| postcard::to_allocvec(theirs)));
    report("Binary write", "postcard", write, Faster(1.0));
    report("Binary read", "postcard", race(|| time(read), || time(read_card)), Faster(0.5));
    report("Binary read", "rmp-serde with names", race(|| time(read), || time(read_named)), Faster(2.0));
    let more = 100.0 * (bytes.len() as f64 / card.len() as f64 - 1.0);
    println!(
        "Size: {} bytes, {more:.2}% more than postcard, limit 5%; rmp-serde has {}",
        bytes.len(),
        named.len()
    );
    bytes
}

/// Reads `bytes` as the later type `A`, beside rmp-serde reading `old` as `S`.
fn changed<A: Reflect, S: DeserializeOwned>(bytes: &[u8], old: &impl Serialize, agree: fn(&A, &S) -> bool) {
    let named = rmp_serde::to_vec_named(old).unwrap();
    let (ours, theirs) =
        (|| anno_binary::from_slice::<A>(bytes).unwrap(), || rmp_serde::from_slice::<S>(&named).unwrap());
    assert!(agree(&ours(), &theirs()), "the two sides differ");
    report("Binary read, changed", "rmp-serde with names", race(|| time(ours), || time(theirs)), Faster(2.0));
}

type Times = (std::time::Duration, std::time::Duration);

/// bitcode is the fastest peer, and there is no goal against it.
fn beside_bitcode(how: &str, write: Times, read: Times, our_len: usize, their_len: usize) {
    let ratio = |(ours, theirs): Times| theirs.div_duration_f64(ours);
    println!(
        "bitcode, {how}: anno writes {:.2}x and reads {:.2}x as fast, at {:.2}x the size",
        ratio(write),
        ratio(read),
        our_len as f64 / their_len as f64
    );
}
