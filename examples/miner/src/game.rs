//! The Bevy app, and the systems that are written in Rust.

use std::collections::BTreeSet;
use std::error::Error;

use anno::ecs::bevy::{GameData, PrototypesPlugin, ScriptSystems};
use anno::ecs::{Blueprint, ScriptError, Scripts};
use anno::lua::mlua::Lua;
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;

use crate::data::*;

/// What the player does in one tick.
#[derive(Resource, Clone)]
pub(crate) enum Order {
    Move { right: i32, down: i32 },
    Buy(String),
}

/// Why the game has ended early.
#[derive(Resource)]
pub(crate) struct GameOver(pub(crate) String);

#[derive(Resource, Default)]
struct Tunnels(BTreeSet<Position>);

pub(crate) fn app(data: Data) -> Result<App, Box<dyn Error>> {
    let mut app = App::new();
    Blueprint::new(data.vehicle.get("pod").ok_or("no vehicle is named \"pod\"")?).spawn(app.world_mut());
    let scripts = Scripts::<World>::new::<Components>(&Lua::new())?;
    scripts.lua().load(include_str!("../base/control.lua")).set_name("@control.lua").exec()?;
    app.add_plugins(PrototypesPlugin::new(data))
        .insert_non_send(scripts)
        .init_resource::<Tunnels>()
        .add_systems(Update, (drive, buy).chain().before(ScriptSystems))
        .add_systems(Update, (show_credits, check_limits).chain().after(ScriptSystems));
    Ok(app)
}

fn drive(
    order: Res<Order>,
    data: Res<GameData<Data>>,
    mut tunnels: ResMut<Tunnels>,
    pod: Single<(&mut Position, &mut Tank, &mut Hull, &mut Hold, &Drill)>,
) {
    let Order::Move { right, down } = *order else { return };
    let (mut position, mut tank, mut hull, mut hold, drill) = pod.into_inner();
    let (x, depth) = (position.x.saturating_add_signed(right), position.depth.saturating_add_signed(down));
    let next = Position { x, depth };
    if next == *position {
        return;
    }
    if let Some(found) = data.ore_at(next).filter(|_| depth > 0 && !tunnels.0.contains(&next)) {
        let ore = &data.ore[&found];
        if ore.hardness > drill.power {
            return println!("the {found} at depth {depth} is too hard for this drill");
        }
        hull.strength = hull.strength.saturating_sub(ore.damage);
        if hold.ores.len() < hold.capacity {
            println!("dug {found} at depth {depth}");
            hold.ores.push(found);
        } else {
            println!("no room for the {found} at depth {depth}");
        }
    }
    tunnels.0.insert(next);
    tank.litres = tank.litres.saturating_sub(1);
    *position = next;
}

fn buy(
    order: Res<Order>,
    data: Res<GameData<Data>>,
    pod: Single<(Entity, &Position, &mut Wallet)>,
    mut commands: Commands,
) {
    let Order::Buy(name) = &*order else { return };
    let (pod, position, mut wallet) = pod.into_inner();
    match data.upgrade.get(name) {
        None => println!("the depot sells no {name}"),
        Some(_) if position.depth > 0 => println!("the depot is on the surface"),
        Some(upgrade) if upgrade.price > wallet.credits => println!("{name} costs {} credits", upgrade.price),
        Some(upgrade) => {
            println!("bought {name}");
            wallet.credits -= upgrade.price;
            let parts = Blueprint::new(&upgrade.installs);
            commands.queue(move |world: &mut World| {
                parts.insert(world, pod);
            });
        }
    }
}

/// Sales are made in Lua, and Bevy's change detection sees them like any other change.
fn show_credits(wallet: Single<&Wallet, Changed<Wallet>>) {
    println!("credits: {}", wallet.credits);
}

fn check_limits(
    pod: Single<(&Position, &Tank, &Hull)>,
    mut errors: MessageReader<ScriptError>,
    mut commands: Commands,
) {
    let (Position { depth, .. }, tank, hull) = *pod;
    let reason = match errors.read().next() {
        Some(error) => error.to_string(),
        None if hull.strength == 0 => format!("the hull broke at depth {depth}"),
        None if tank.litres == 0 => format!("out of fuel at depth {depth}"),
        None => return,
    };
    commands.insert_resource(GameOver(reason));
}
