//! Draws the sky, the hills, the water and the level's tiles.

use macroquad::prelude::*;

use crate::data::{Level, Sprite};
use crate::screen::Camera;

pub(super) fn draw_sky(Camera { left, top, width }: Camera, level: &Level<Sprite>) {
    let bottom = level.rows.len() as f32;
    let (zenith, horizon) = (Color::from_hex(0x4fa8e8).to_vec(), Color::from_hex(0xdff4f2).to_vec());
    let bands = 32;
    for part in (0..bands).map(|band| band as f32 / bands as f32) {
        let color = Color::from_vec(zenith.lerp(horizon, part));
        draw_rectangle(left, top.lerp(bottom, part), width, (bottom - top) / bands as f32, color);
    }

    // A row of things that are `gap` apart, each with a size from 0 to 1. The further off, the more it keeps up with the camera.
    let row = |distance: f32, gap: f32| {
        let first = (left * (1.0 - distance) / gap) as i32 - 1;
        let place =
            move |index: i32| (index as f32 * gap + left * distance, (index * 7).rem_euclid(5) as f32 / 4.0);
        (first..first + (width / gap) as i32 + 4).map(place)
    };
    for (x, size) in row(0.85, 6.5) {
        let (peak, slope) = (vec2(x, bottom - 7.0 - 2.5 * size), vec2(0.85, 1.0));
        for (depth, color) in [(10.0, 0x9cc3e0), (1.1, 0xf2f9ff)] {
            draw_triangle(
                peak,
                peak + slope * depth,
                peak + slope * vec2(-depth, depth),
                Color::from_hex(color),
            );
        }
    }
    for (x, size) in row(0.7, 8.5) {
        for (offset, radius) in [(-0.9, 0.45), (-0.2, 0.7), (0.6, 0.55), (1.2, 0.35)] {
            draw_poly(x + 2.0 + offset, bottom - 8.2 - 1.6 * size - radius, 24, radius, 0.0, WHITE);
        }
    }
    for (distance, gap, height, color) in [(0.6, 7.0, 4.2, 0x93d0a8), (0.4, 9.0, 2.8, 0x74c08a)] {
        for (x, size) in row(distance, gap) {
            draw_poly(x, bottom + 7.0 - height - 1.5 * size, 64, 7.0, 0.0, Color::from_hex(color));
        }
    }
    for (depth, color) in [(1.3, 0xd5f0ff), (1.2, 0x3d9be0), (0.6, 0x2f83c9)] {
        draw_rectangle(left, bottom - depth, width, depth, Color::from_hex(color));
    }
}

pub(super) fn draw_tiles(level: &Level<Sprite>) {
    for (row, tiles) in level.rows.iter().enumerate() {
        for (column, tile) in tiles.bytes().enumerate() {
            let (x, y) = (column as f32, row as f32);
            let block = |[left, top, width, height]: [f32; 4], color| {
                draw_rectangle(x + left, y + top, width, height, Color::from_hex(color));
            };
            if tile == b'=' {
                block([0.0, 0.0, 1.0, 1.0], 0x8c4630);
                block([0.03, 0.04, 0.94, 0.43], 0xdd8452);
                block([0.0, 0.53, 0.47, 0.42], 0xcd7042);
                block([0.53, 0.53, 0.47, 0.42], 0xcd7042);
            } else if tile == b'#' {
                block([0.0, 0.0, 1.0, 1.0], 0x8a5a3c);
                block([0.1 + ((column * 3 + row * 2) % 5) as f32 * 0.15, 0.6, 0.2, 0.12], 0x74492f);
                if !level.is_solid(x, y - 1.0) {
                    for tuft in [0.17, 0.5, 0.83] {
                        draw_poly(x + tuft, y + 0.22, 12, 0.17, 0.0, Color::from_hex(0x3f9b45));
                    }
                    block([0.0, 0.0, 1.0, 0.22], 0x5cc254);
                }
            }
        }
    }
}
