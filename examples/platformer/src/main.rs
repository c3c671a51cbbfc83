//! A server and a client play one level in lockstep on hecs, until a desync is injected.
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

fn main() -> Result<(), Box<dyn Error>> {
    let mut server = Game::<Simulated>::start(World::new())?;
    // The camera comes first, so no entity has the same handle on both sides.
    let mut world = World::new();
    world.spawn((Camera { x: 0.0 },));
    let mut client = Game::<Drawn>::start(world)?;

    let (data, mut marks, mut ticks) = (client.data.clone(), Vec::new(), 0);
    let level = &data.level["meadow"];
    for keys in level.replay.iter().flat_map(|hold| std::iter::repeat_n(&hold.keys, hold.ticks)) {
        ticks += 1;
        server.tick(keys)?;
        client.tick(keys)?;
        game::present(&mut client.world, ticks);
        if let Some(report) = desync(&server.world, &client.world)? {
            return Err(format!("tick {ticks}: {report}").into());
        }
        if ticks % 2 == 0 {
            picture::expose(&client.world, &mut marks);
        }
    }
    println!("server and client agreed for {ticks} ticks, ending on {}", Server::checksum(&server.world));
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
