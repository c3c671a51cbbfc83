//! A server and a client play one level in lockstep on hecs. A second client joins late, and at the end a desync
//! is injected.
//!
//! `cargo run -p platformer -- [PICTURE.svg]`

mod data;
mod game;
mod picture;

use std::error::Error;

use anno::ecs::{ComponentSet, Snapshot};
use data::{Camera, Components, Drawn, Enemy, Fireball, Health, Simulated};
use game::Game;
use hecs::World;

type Server = Components<Fireball<Simulated>>;
type Client = Components<Fireball<Drawn>>;

/// The player has the power-up by then, and a fireball is in the air.
const JOINS_AT: u32 = 118;

fn main() -> Result<(), Box<dyn Error>> {
    let mut server = Game::<Simulated>::start(World::new())?;
    // The camera comes first, so no entity has the same handle on both sides.
    let mut world = World::new();
    world.spawn((Camera { x: 0.0 },));
    let mut client = Game::<Drawn>::start(world)?;

    let (data, mut marks, mut ticks) = (client.data.clone(), Vec::new(), 0);
    let mut latecomer: Option<Game<Drawn>> = None;
    let level = &data.level["meadow"];
    for keys in level.replay.iter().flat_map(|hold| std::iter::repeat_n(&hold.keys, hold.ticks)) {
        ticks += 1;
        server.tick(keys)?;
        client.tick(keys)?;
        game::present(&mut client.world, ticks);
        if let Some(latecomer) = &mut latecomer {
            latecomer.tick(keys)?;
        } else if ticks == JOINS_AT {
            let save = server.save()?;
            println!("a second client joins at tick {ticks}, from a save of {} bytes", save.as_bytes().len());
            latecomer.insert(Game::join(save.as_bytes())?).world.spawn((Camera { x: 0.0 },));
        }
        for peer in latecomer.iter().chain([&client]) {
            if let Some(report) = desync(&server.world, &peer.world)? {
                return Err(format!("tick {ticks}: {report}").into());
            }
        }
        if ticks % 2 == 0 {
            picture::expose(&client.world, &mut marks);
        }
    }
    println!("server and client agreed for {ticks} ticks, ending on {}", Server::checksum(&server.world));
    println!("the second client ended on {}", Client::checksum(&latecomer.ok_or("nobody joined")?.world));
    println!("enemies left: {}", server.world.query_mut::<&Enemy>().into_iter().count());
    println!("{}", server.end()?);

    println!("\nthe client now gives itself an extra heart");
    client.world.query_mut::<&mut Health>().into_iter().for_each(|health| health.hearts += 1);
    println!("{}", desync(&server.world, &client.world)?.ok_or("the desync went unnoticed")?);

    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, picture::svg(level, &marks))?;
    }
    Ok(())
}

/// Peers trade checksums at each tick, and a snapshot only once those differ.
fn desync(server: &World, client: &World) -> Result<Option<String>, anno::Report> {
    let (ours, theirs) = (Server::checksum(server), Client::checksum(client));
    if ours == theirs {
        return Ok(None);
    }
    let received: Snapshot = anno::json::from_str(&anno::json::to_string(&Client::snapshot(client))?)?;
    let places: String =
        Server::snapshot(server).diff(&received).iter().map(|place| format!("\n  {place}")).collect();
    Ok(Some(format!("desync: the server has {ours} and the client {theirs}{places}")))
}
