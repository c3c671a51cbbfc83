//! One frame of a Lua system that moves 10,000 entities: `Scripts` beside hand-written `UserData`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use anno_benches::{Goal, race, report, time};
use anno_ecs::{ComponentSet, Scripts};
use bevy_ecs::component::Component;
use mlua::{AnyUserData, Error, Function, Lua, Result, UserData, UserDataFields, UserDataMethods};

use crate::components::{Position, Velocity};

const ENTITIES: usize = 10_000;

/// Six reads and two writes for each entity.
const SYSTEM: &str = "return function(dt)
    for e, p, v in world:find('position', 'velocity') do
        p.x = p.x + v.x * dt
        p.y = p.y + v.y * dt
        if p.x < 0 or p.y < 0 then error('out of bounds') end
    end
end";

anno_ecs::components! {
    struct Components {
        position: Position,
        velocity: Velocity,
    }
}

/// What the hand-written bindings need of an engine.
trait Engine: Default + 'static {
    type Handle: Copy + Eq + Hash;

    fn add(&mut self, components: (Position, Velocity));
    fn movers(&mut self) -> Vec<Self::Handle>;
    fn with<C: Part, R>(&mut self, entity: Self::Handle, see: impl FnOnce(&mut C) -> R) -> Option<R>;
}

trait Part: Component<Mutability = bevy_ecs::component::Mutable> {
    fn axes(&mut self) -> [&mut f32; 2];
}

impl Part for Position {
    fn axes(&mut self) -> [&mut f32; 2] {
        [&mut self.x, &mut self.y]
    }
}

impl Part for Velocity {
    fn axes(&mut self) -> [&mut f32; 2] {
        [&mut self.x, &mut self.y]
    }
}

impl Engine for hecs::World {
    type Handle = hecs::Entity;

    fn add(&mut self, components: (Position, Velocity)) {
        self.spawn(components);
    }

    fn movers(&mut self) -> Vec<hecs::Entity> {
        self.query_mut::<hecs::Entity>().with::<(&Position, &Velocity)>().into_iter().collect()
    }

    fn with<C: Part, R>(&mut self, entity: hecs::Entity, see: impl FnOnce(&mut C) -> R) -> Option<R> {
        self.query_one_mut::<&mut C>(entity).ok().map(see)
    }
}

impl Engine for bevy_ecs::world::World {
    type Handle = bevy_ecs::entity::Entity;

    fn add(&mut self, components: (Position, Velocity)) {
        self.spawn(components);
    }

    fn movers(&mut self) -> Vec<Self::Handle> {
        use bevy_ecs::query::With;
        self.query_filtered::<Self::Handle, (With<Position>, With<Velocity>)>().iter(self).collect()
    }

    fn with<C: Part, R>(&mut self, entity: Self::Handle, see: impl FnOnce(&mut C) -> R) -> Option<R> {
        self.get_mut::<C>(entity).map(|mut component| see(&mut component))
    }
}

struct EntityByHand<W: Engine>(#[allow(dead_code, reason = "this system never looks at it")] W::Handle);

impl<W: Engine> UserData for EntityByHand<W> {}

struct PartByHand<W: Engine, C>(Rc<RefCell<W>>, W::Handle, std::marker::PhantomData<C>);

impl<W: Engine, C: Part> UserData for PartByHand<W, C> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        let gone = || Error::runtime("no such component");
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            fields.add_field_method_get(name, move |_, Self(world, entity, _)| {
                world.borrow_mut().with(*entity, |part: &mut C| *part.axes()[axis]).ok_or_else(gone)
            });
            fields.add_field_method_set(name, move |_, Self(world, entity, _), value| {
                world.borrow_mut().with(*entity, |part: &mut C| *part.axes()[axis] = value).ok_or_else(gone)
            });
        }
    }
}

type Row = (AnyUserData, AnyUserData, AnyUserData);
type Rows<W> = RefCell<HashMap<<W as Engine>::Handle, Row>>;

/// With `rows`, it keeps each entity's userdata from frame to frame, as `Scripts` does.
struct WorldByHand<W: Engine> {
    world: Rc<RefCell<W>>,
    rows: Option<Rc<Rows<W>>>,
}

impl<W: Engine> UserData for WorldByHand<W> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("find", |lua, Self { world, rows }, ()| {
            let (mut movers, world, rows) =
                (world.borrow_mut().movers().into_iter(), world.clone(), rows.clone());
            lua.create_function_mut(move |lua, ()| {
                let Some(entity) = movers.next() else { return Ok((None, None, None)) };
                let known = rows.as_ref().and_then(|rows| rows.borrow().get(&entity).cloned());
                let (e, p, v) = known.map_or_else(|| new_row(lua, &world, entity, rows.as_deref()), Ok)?;
                Ok((Some(e), Some(p), Some(v)))
            })
        });
    }
}

fn new_row<W: Engine>(
    lua: &Lua,
    world: &Rc<RefCell<W>>,
    entity: W::Handle,
    rows: Option<&Rows<W>>,
) -> Result<Row> {
    let row = (
        lua.create_userdata(EntityByHand::<W>(entity))?,
        lua.create_userdata(PartByHand::<W, Position>(world.clone(), entity, Default::default()))?,
        lua.create_userdata(PartByHand::<W, Velocity>(world.clone(), entity, Default::default()))?,
    );
    rows.inspect(|rows| drop(rows.borrow_mut().insert(entity, row.clone())));
    Ok(row)
}

fn populated<W: Engine>() -> W {
    let mut world = W::default();
    for index in 0..ENTITIES {
        world.add((Position { x: index as f32, y: 0.0 }, Velocity { x: 1.0, y: 0.5 }));
    }
    world
}

/// A frame that `is_a_system` settles the order of `find`, as a tick does. Any other call sorts Rust's entities again.
fn compare<W: Engine + anno_ecs::Engine>(job: &str, open: fn(&Lua) -> Result<Scripts<W>>, is_a_system: bool)
where
    Components: ComponentSet<W>,
{
    for (peer, keeps_rows) in [("hand-written UserData", false), ("the same, kept", true)] {
        let (lua, mut ours) = (Lua::new(), populated::<W>());
        let scripts = open(&lua).unwrap();
        let moves: Function = lua.load(SYSTEM).eval().unwrap();
        lua.load("world:add_system('move', ...)").call::<()>(&moves).unwrap();
        let frame = |world: &mut W| match is_a_system {
            true => assert_eq!(scripts.run_systems(world, 0.25), []),
            false => scripts.with_world(world, || moves.call(0.25)).unwrap(),
        };

        let (their_lua, theirs) = (Lua::new(), Rc::new(RefCell::new(populated::<W>())));
        let rows = keeps_rows.then(Rc::default);
        their_lua.globals().set("world", WorldByHand { world: theirs.clone(), rows }).unwrap();
        let system: Function = their_lua.load(SYSTEM).eval().unwrap();
        let their_frame = || system.call::<()>(0.25).unwrap();

        frame(&mut ours);
        their_frame();
        assert_eq!(Components::checksum(&ours), Components::checksum(&theirs.borrow()));
        let times = race(|| time(|| frame(&mut ours)), || time(their_frame));
        report(job, peer, times, Goal::Faster(2.0));
        if keeps_rows {
            let mut peak = || (0..100).map(|_| (frame(&mut ours), lua.used_memory()).1).max().unwrap() >> 10;
            println!(
                "  Lua's memory at most: {} KiB in 100 frames, and {} KiB in the next 100",
                peak(),
                peak()
            );
        }
    }
}

pub(crate) fn run() {
    compare::<hecs::World>("a frame on hecs", Scripts::new::<Components>, true);
    compare::<hecs::World>("on hecs, for play", Scripts::for_play::<Components>, true);
    compare::<hecs::World>("on hecs, with no tick", Scripts::for_play::<Components>, false);
    compare::<bevy_ecs::world::World>("a frame on Bevy", Scripts::new::<Components>, true);
    compare::<bevy_ecs::world::World>("on Bevy, for play", Scripts::for_play::<Components>, true);
}
