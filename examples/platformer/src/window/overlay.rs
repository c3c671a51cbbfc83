//! Draws what lies over the level: the client scripts' text and sprites, and the report of a broken mod.

use anno::mods::Diagnostics;
use macroquad::prelude::*;

use super::sprites;
use crate::data::{Data, Sprite};
use crate::screen::{SIZE, Screen, Stamp, Text};

/// How many characters of a report fit in a line, and how many lines are shown.
const REPORT: (usize, usize) = (132, 18);

pub(super) fn draw(screen: &Screen, data: &Data<Sprite>) {
    for Stamp { sprite, x, y, size } in &screen.stamps {
        sprites::draw(&data.sprite[sprite], vec2(*x, *y), Vec2::splat(*size), 0.0);
    }
    for Text { text, x, y, is_centered, size, color } in &screen.texts {
        let x = if *is_centered { x - measure_text(text, None, *size, 1.0).width / 2.0 } else { *x };
        let (x, y, size) = (x.round(), y.round(), f32::from(*size));
        draw_text(text, x + size / 16.0, y + size / 16.0, size, Color::from_hex(0x22304a));
        draw_text(text, x, y, size, Color::from_hex(*color));
    }
}

pub(super) fn draw_report(report: &Diagnostics) {
    let mut lines = Vec::new();
    for line in report.to_string().lines() {
        let color = if line.starts_with("error") || line.contains("^^") { 0xff8f80 } else { 0xf0f0f0 };
        let characters = Vec::from_iter(line.chars());
        lines.extend(characters.chunks(REPORT.0).map(|part| (String::from_iter(part), color)));
    }
    lines.truncate(REPORT.1);
    lines.push(("The game goes on. Save a mod's file to try again.".into(), 0xffd75e));

    draw_rectangle(
        8.0,
        90.0,
        SIZE.0 - 16.0,
        lines.len() as f32 * 18.0 + 16.0,
        Color::from_rgba(24, 26, 38, 235),
    );
    for (row, (line, color)) in lines.iter().enumerate() {
        draw_text(line, 18.0, 111.0 + row as f32 * 18.0, 16.0, Color::from_hex(*color));
    }
}
