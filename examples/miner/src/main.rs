//! Dig, sell ore and buy upgrades on Bevy, with fuel and hull as the limits.
//!
//! `cargo run -p miner -- [--mods FOLDER] ["down 6, up 6, buy steel-drill"]`

mod data;
mod game;
mod scripting;

use std::error::Error;
use std::process::ExitCode;

use anno::ecs::ComponentSet;
use anno::mods::{Loader, Source};
use data::{Components, Data};
use game::{GameOver, Order};

const TOUR: &str = "down 9, up 9, buy steel-drill, right 1, down 9, up 9, buy large-tank, left 1, \
                    down 12, up 12, buy diamond-drill, down 13, up 13";

fn main() -> ExitCode {
    play().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn play() -> Result<(), Box<dyn Error>> {
    let mut loader = Loader::<Data>::new().source(Source::embedded([
        ("info.json", include_str!("../base/info.json")),
        ("data.lua", include_str!("../base/data.lua")),
        ("control.lua", include_str!("../base/control.lua")),
    ]));
    let (mut arguments, mut script) = (std::env::args_os().skip(1), TOUR.to_owned());
    while let Some(argument) = arguments.next() {
        if argument == "--mods" {
            loader = loader.source(Source::all_in(arguments.next().ok_or("--mods needs a folder")?));
        } else {
            script = argument.to_string_lossy().into();
        }
    }
    let orders: Vec<_> = script.split(',').map(parse).collect::<Result<_, _>>()?;

    let mut app = game::app(loader.deny_warnings(true).load()?.into_shared())?;
    for order in orders.into_iter().flat_map(|(order, times)| std::iter::repeat_n(order, times.into())) {
        app.insert_resource(order).update();
        if let Some(GameOver(reason)) = app.world().get_resource() {
            println!("game over: {reason}");
            break;
        }
    }
    println!("world checksum: {}", Components::checksum(app.world()));
    Ok(())
}

/// An order, and how many times to give it.
fn parse(step: &str) -> Result<(Order, u8), String> {
    let wrong = || {
        format!(
            "{:?} is not a step; write `down 3`, `up 3`, `left 3`, `right 3`, `dynamite` or `buy NAME`",
            step.trim()
        )
    };
    if step.trim() == "dynamite" {
        return Ok((Order::LightDynamite, 1));
    }
    let (verb, object) = step.trim().split_once(' ').ok_or_else(wrong)?;
    let (right, down) = match verb {
        "buy" => return Ok((Order::Buy(object.trim().into()), 1)),
        "left" => (-1, 0),
        "right" => (1, 0),
        "up" => (0, -1),
        "down" => (0, 1),
        _ => return Err(wrong()),
    };
    Ok((Order::Move { right, down }, object.trim().parse().map_err(|_| wrong())?))
}
