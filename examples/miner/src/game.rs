//! The Bevy app, and the systems that are written in Rust.

use std::collections::BTreeSet;
use std::error::Error;
use std::sync::Arc;

use anno::ecs::bevy::{GameData, PrototypesPlugin};
use anno::ecs::{Blueprint, Scripts};
use anno::mods::LoadedMods;
use anno::runtime::Runtime;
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

/// What control scripts can handle.
#[derive(anno::Reflect)]
#[anno(rename_all = "snake_case")]
enum Event {
    /// Comes after each of the player's orders.
    Tick,
}

/// What control scripts can do beside changing the world.
struct Radio;

#[anno::api]
impl Radio {
    /// Tells the player something.
    fn say(text: &str) {
        println!("{}", text.escape_debug());
    }
}

/// The mods' control scripts. A Lua state stays on one thread.
struct Control {
    runtime: Runtime<Event, Radio>,
    scripts: Scripts<World>,
}

pub(crate) fn app(loaded: LoadedMods<Arc<Data>>) -> Result<App, Box<dyn Error>> {
    let (mut app, data) = (App::new(), &loaded.data);
    Blueprint::new(data.vehicle.get("pod").ok_or("no vehicle is named \"pod\"")?).spawn(app.world_mut());
    let mut runtime = Runtime::new(&loaded)?;
    let scripts = Scripts::<World>::for_play::<Components>(runtime.lua())?;
    scripts.set_prototypes(data)?;
    scripts.with_world(app.world_mut(), || Ok(runtime.start(&mut Radio)))??;
    app.add_plugins(PrototypesPlugin::shared(data.clone()))
        .insert_non_send(Control { runtime, scripts })
        .init_resource::<Tunnels>()
        .add_systems(Update, (drive, buy, run_scripts, show_credits, check_limits).chain());
    Ok(app)
}

/// The scripts borrow the whole world, so they leave it while they run.
fn run_scripts(world: &mut World) {
    let Some(mut control) = world.remove_non_send::<Control>() else { return };
    let failure =
        match control.scripts.with_world(world, || Ok(control.runtime.emit(&mut Radio, &Event::Tick))) {
            Ok(outcome) => outcome.err().map(|report| report.to_string()),
            Err(error) => Some(error.to_string()),
        };
    world.insert_non_send(control);
    if let Some(failure) = failure {
        world.insert_resource(GameOver(failure));
    }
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

fn check_limits(pod: Single<(&Position, &Tank, &Hull)>, mut commands: Commands) {
    let (Position { depth, .. }, tank, hull) = *pod;
    if hull.strength == 0 {
        commands.insert_resource(GameOver(format!("the hull broke at depth {depth}")));
    } else if tank.litres == 0 {
        commands.insert_resource(GameOver(format!("out of fuel at depth {depth}")));
    }
}
