//! A server and a client play in lockstep, with different types. A second client joins late, and at the end one cheats.

use anno::ecs::{ComponentSet, Snapshot};
use anno::runtime::Save;

use crate::data::{Components, Health, Sprite, Unseen, loader};
use crate::peer::Peer;
use crate::{MODS, Outcome, autopilot};

/// Timers are pending by then, and fireballs are in the air.
const JOINS_AT: u64 = 300;

/// Prints what happens. It fails if the peers differ before the cheat, or agree after it.
pub fn run() -> Outcome {
    let server_mods = loader::<Unseen>(MODS).load()?.into_shared();
    let client_mods = loader::<Sprite>(MODS).load()?.into_shared();
    if let Some(mismatch) = server_mods.manifest().diff(&client_mods.manifest()).first() {
        return Err(format!("the peers have different mods: {mismatch}").into());
    }

    let mut server = Peer::start(&server_mods)?;
    let mut clients = vec![Peer::start(&client_mods)?];
    // With an entity of its own, the client has other handles from here on.
    clients[0].world.spawn(("a spark",));

    for tick in 1..=autopilot::TICKS {
        let input = autopilot::input(&server.data.level, &server.game, &server.world);
        server.tick(input)?;
        for client in &mut clients {
            client.tick(input)?;
            if let Some(report) = desync(&server, client)? {
                return Err(format!("tick {tick}: {report}").into());
            }
        }
        if tick == JOINS_AT {
            let sent = server.save()?.as_bytes().to_vec();
            println!("a second client joins at tick {tick}, from a save of {} bytes", sent.len());
            clients.push(Peer::join(&client_mods, &Save::from_bytes(sent)?)?);
        }
    }
    println!("the server and {} clients agreed for {} ticks", clients.len(), autopilot::TICKS);

    println!("a client now gives its hero an extra heart");
    let hero = clients[0].game.seats[0].hero.ok_or("the first player has no hero")?;
    clients[0].world.query_one_mut::<&mut Health>(hero.into())?.hearts += 1;
    println!("{}", desync(&server, &clients[0])?.ok_or("the desync went unnoticed")?);
    Ok(())
}

/// Peers trade checksums at each tick, and a snapshot of the world only once those differ.
fn desync(server: &Peer<Unseen>, client: &Peer<Sprite>) -> Outcome<Option<String>> {
    let (ours, theirs) = (server.checksum()?, client.checksum()?);
    if ours == theirs {
        return Ok(None);
    }
    let sent = anno::json::to_string(&Components::<Sprite>::snapshot(&client.world))?;
    let places =
        Components::<Unseen>::snapshot(&server.world).diff(&anno::json::from_str::<Snapshot>(&sent)?);
    let places: String = places.iter().map(|place| format!("\n  {place}")).collect();
    Ok(Some(format!("desync: the server has {ours} and the client {theirs}{places}")))
}
