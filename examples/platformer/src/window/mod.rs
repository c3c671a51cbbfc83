//! The game in a window, for one or two players at one keyboard.

mod camera;
mod overlay;
mod scenery;
mod sprites;

use std::path::Path;

use macroquad::prelude::*;

use crate::Outcome;
use crate::input::{Key, Keys};
use crate::live::Live;
use crate::screen::{SIZE, Screen};

const TICK: f32 = 1.0 / 60.0;
/// After a longer frame the game falls behind the clock, in place of racing to catch up.
const LONGEST_FRAME: f32 = 0.25;

/// For each player, in the order of [`Key::ALL`].
const KEYBOARD: [[KeyCode; 4]; 2] = [
    [KeyCode::Left, KeyCode::Right, KeyCode::Up, KeyCode::Down],
    [KeyCode::A, KeyCode::D, KeyCode::W, KeyCode::S],
];

/// Plays the mods in `folder` until the window is closed.
pub fn play(folder: &Path) -> Outcome {
    let live = Live::start(folder)?;
    println!("Save a file in {} to change the running game.", folder.display());
    let (window_width, window_height) = (SIZE.0 as i32, SIZE.1 as i32);
    let window = Conf {
        window_title: "platformer".into(),
        window_width,
        window_height,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, run(live));
    Ok(())
}

async fn run(mut live: Live) {
    let (mut screen, mut unplayed, mut tapped) = (Screen::default(), 0.0, [0; 2]);
    while !is_key_pressed(KeyCode::Escape) {
        if is_key_pressed(KeyCode::R) {
            live.restart();
        }
        live.follow_edits();

        // A key may go down and up between two ticks.
        tapped = keys(is_key_pressed, tapped);
        unplayed += get_frame_time().min(LONGEST_FRAME);
        while unplayed >= TICK {
            live.tick(keys(is_key_down, std::mem::take(&mut tapped)));
            unplayed -= TICK;
        }

        screen.camera = camera::follow(screen.camera, &live.peer, get_frame_time());
        live.draw(&mut screen);

        camera::show_level(screen.camera);
        scenery::draw_sky(screen.camera, &live.peer.data.level);
        sprites::draw_entities(&live.peer);
        scenery::draw_tiles(&live.peer.data.level);
        camera::show_screen();
        overlay::draw(&screen, &live.peer.data);
        live.report.iter().for_each(overlay::draw_report);
        next_frame().await;
    }
}

/// Adds each key for which `is_held` holds to `keys`.
fn keys(is_held: fn(KeyCode) -> bool, mut keys: [Keys; 2]) -> [Keys; 2] {
    for (keys, codes) in keys.iter_mut().zip(KEYBOARD) {
        let held = Key::ALL.into_iter().zip(codes).filter(|&(_, code)| is_held(code));
        *keys |= held.map(|(key, _)| key.bit()).sum::<Keys>();
    }
    keys
}
