//! Draws the sprites that the mods define.

use macroquad::prelude::*;

use crate::data::{Body, Form, Position, Shield, Sprite, Velocity};
use crate::peer::Peer;

pub(super) fn draw_entities(Peer { data, game, world, .. }: &Peer<Sprite>) {
    let mut query =
        world.query::<(&anno::Ref<Sprite>, &Position, Option<&Body>, Option<&Velocity>, Option<&Shield>)>();
    let mut entities = Vec::from_iter(&mut query);
    // The order of a query changes, and two that overlap should not trade places when it does.
    entities.sort_by_key(|(name, at, ..)| (data.sprite[*name].layer, name.name(), at.x.to_bits()));

    for (name, at, body, velocity, shield) in entities {
        if shield.is_some() && game.tick % 8 < 3 {
            continue;
        }
        let sprite = &data.sprite[name];
        let width = match sprite.spins {
            true => (game.tick as f32 * 0.06 + at.x * 0.5).sin().abs().max(0.2),
            false if body.is_some_and(|body| body.faces_left) => -1.0,
            false => 1.0,
        };
        let is_moving = velocity.is_some_and(|velocity| velocity.x.abs() > 0.01);
        let step = if is_moving { (game.tick as f32 * 0.35).sin() } else { 0.0 };
        draw(sprite, vec2(at.x, at.y), vec2(width, 1.0), step);
    }
}

/// A negative `scale.x` mirrors the sprite. `step` goes from -1 to 1 and back as it walks.
pub(super) fn draw(sprite: &Sprite, feet: Vec2, scale: Vec2, step: f32) {
    for shape in &sprite.shapes {
        let ([x, y, width, height], color) = (shape.place, Color::from_hex(shape.color));
        let (middle, half) =
            (feet + vec2(x + shape.stride * step, -y) * scale, vec2(width, height) * scale / 2.0);
        let corner = |x, y| middle + vec2(x, y) * half;
        match shape.form {
            Form::Oval => draw_ellipse(middle.x, middle.y, half.x, half.y, 0.0, color),
            Form::Block => {
                draw_rectangle(middle.x - half.x, middle.y - half.y, half.x * 2.0, half.y * 2.0, color)
            }
            Form::Peak => draw_triangle(corner(-1.0, 1.0), corner(0.0, -1.0), corner(1.0, 1.0), color),
            Form::Pennant => draw_triangle(corner(-1.0, -1.0), corner(1.0, 0.0), corner(-1.0, 1.0), color),
        }
    }
}
