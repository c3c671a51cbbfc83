//! One player's view of the game, and what `client.lua` draws on it. Peers share none of it.

use anno::{Ref, Reflect};

use crate::data::Sprite;

/// The size of the screen, whatever that of the window.
pub const SIZE: (f32, f32) = (960.0, 540.0);

/// What the client scripts have drawn in this frame.
#[derive(Default)]
pub struct Screen {
    /// The part of the level that is in view.
    pub camera: Camera,
    /// From `game.draw_sprite`.
    pub stamps: Vec<Stamp>,
    /// From `game.draw_text`.
    pub texts: Vec<Text>,
}

/// A part of the level, in tiles.
#[derive(Clone, Copy)]
pub struct Camera {
    pub(crate) left: f32,
    pub(crate) top: f32,
    pub(crate) width: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { left: 0.0, top: 0.0, width: 24.0 }
    }
}

impl Camera {
    pub(crate) fn to_screen(self, x: f32, y: f32) -> (f32, f32) {
        let scale = SIZE.0 / self.width;
        ((x - self.left) * scale, (y - self.top) * scale)
    }
}

/// A line of text.
#[derive(Reflect)]
pub struct Text {
    /// What it says.
    #[anno(required)]
    pub text: String,
    /// Where its baseline begins, or has its middle.
    pub(crate) x: f32,
    pub(crate) y: f32,
    pub(crate) is_centered: bool,
    #[anno(default = 32, range = 8..=128)]
    pub(crate) size: u16,
    /// As in `0xff8800`.
    #[anno(default = 0xff_ffff, range = ..=0xff_ffff)]
    pub(crate) color: u32,
}

/// A sprite at a place on the screen.
#[derive(Reflect)]
pub struct Stamp {
    #[anno(required)]
    pub(crate) sprite: Ref<Sprite>,
    /// Where its feet are.
    pub(crate) x: f32,
    pub(crate) y: f32,
    /// How much of the screen a tile takes.
    #[anno(default = 40.0)]
    pub(crate) size: f32,
}
