//! The Bevy app, and the systems that are written in Rust.

use std::error::Error;
use std::sync::Arc;

use anno::ecs::Blueprint;
use anno::ecs::bevy::GameData;
use anno::mods::LoadedMods;
use anno::runtime::bevy::{Answer, Emit, RuntimePlugin, RuntimeReport, RuntimeSystems};
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;

use crate::data::*;
use crate::scripting::{Event, Mine};

/// What the player does in one tick.
#[derive(Resource, Clone)]
pub(crate) enum Order {
    Move { right: i32, down: i32 },
    Buy(String),
    LightDynamite,
}

/// Why the game has ended early.
#[derive(Resource)]
pub(crate) struct GameOver(pub(crate) String);

pub(crate) fn app(loaded: LoadedMods<Arc<Data>>) -> Result<App, Box<dyn Error>> {
    let mut app = App::new();
    Blueprint::new(loaded.data.vehicle.get("pod").ok_or("no vehicle is named \"pod\"")?)
        .spawn(app.world_mut());
    // The game goes turn by turn, so each frame is a tick.
    let scripts =
        RuntimePlugin::new::<Components>(loaded, Mine::default()).in_schedule(Update).tick(|_| Event::Tick);
    app.add_plugins(scripts)
        .add_systems(Update, (drive, buy, light_dynamite).chain().before(RuntimeSystems))
        .add_systems(
            Update,
            (follow_answers, show_credits, check_limits, check_scripts).chain().after(RuntimeSystems),
        );
    Ok(app)
}

fn drive(
    order: Res<Order>,
    data: Res<GameData<Data>>,
    mut mine: ResMut<Mine>,
    mut events: MessageWriter<Emit<Event>>,
    pod: Single<(Entity, &mut Position, &mut Tank, &mut Hold, &Drill)>,
) {
    let Order::Move { right, down } = *order else { return };
    let (pod, mut position, mut tank, mut hold, drill) = pod.into_inner();
    let (x, depth) = (position.x.saturating_add_signed(right), position.depth.saturating_add_signed(down));
    let next = Position { x, depth };
    if next == *position {
        return;
    }
    if let Some(found) = data.ore_at(next).filter(|_| !mine.tunnels.contains(&next)) {
        let ore = &data.ore[&found];
        if ore.hardness > drill.power {
            return println!("the {found} at depth {depth} is too hard for this drill");
        }
        if ore.damage > 0 {
            events.write(Emit(Event::BeforeDamage { vehicle: pod.into(), amount: ore.damage }));
        }
        if hold.ores.len() < hold.capacity {
            println!("dug {found} at depth {depth}");
            hold.ores.push(found);
        } else {
            println!("no room for the {found} at depth {depth}");
        }
    }
    mine.tunnels.insert(next);
    tank.litres = tank.litres.saturating_sub(1);
    *position = next;
    events.write(Emit(Event::Moved { vehicle: pod.into(), depth }));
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

fn light_dynamite(
    order: Res<Order>,
    mut events: MessageWriter<Emit<Event>>,
    pod: Single<&Position, With<Drill>>,
) {
    if matches!(*order, Order::LightDynamite) {
        events.write(Emit(Event::DynamiteLit { at: **pod }));
    }
}

fn follow_answers(mut answers: MessageReader<Answer<Event>>, mut hulls: Query<&mut Hull>) {
    for Answer(event) in answers.read() {
        if let Event::BeforeDamage { vehicle, amount } = *event
            && let Ok(mut hull) = hulls.get_mut(vehicle.into())
        {
            hull.take(amount);
        }
    }
}

fn check_scripts(mut reports: MessageReader<RuntimeReport>, mut commands: Commands) {
    for report in reports.read() {
        if let RuntimeReport::Refused(errors) | RuntimeReport::Failed(errors) = report {
            commands.insert_resource(GameOver(errors.to_string()));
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
