//! Which part of the level is in view, and where in the window.

use macroquad::prelude::*;

use crate::data::{Position, Sprite};
use crate::peer::Peer;
use crate::screen::{Camera, SIZE};

const ASPECT: f32 = SIZE.1 / SIZE.0;
/// The tiles that are in view beside the outermost heroes.
const MARGIN: f32 = 6.0;

/// Glides towards a view of all the heroes.
pub(super) fn follow(camera: Camera, Peer { data, game, world, .. }: &Peer<Sprite>, seconds: f32) -> Camera {
    let heroes = game.seats.iter().filter_map(|seat| Some(world.get::<&Position>(seat.hero?.into()).ok()?.x));
    let span = heroes.map(|x| (x, x)).reduce(|(first, last), (x, _)| (first.min(x), last.max(x)));
    let Some((first, last)) = span else { return camera };
    let width = (last - first + 2.0 * MARGIN).min(data.level.width()).max(Camera::default().width);
    let left = ((first + last - width) / 2.0).min(data.level.width() - width).max(0.0);

    let step = (seconds * 6.0).min(1.0);
    let (left, width) = (camera.left.lerp(left, step), camera.width.lerp(width, step));
    Camera { left, top: data.level.rows.len() as f32 - width * ASPECT, width }
}

/// What is drawn next is measured in tiles.
pub(super) fn show_level(Camera { left, top, width }: Camera) {
    show(Rect::new(left, top, width, width * ASPECT));
}

/// What is drawn next is measured as the client scripts do.
pub(super) fn show_screen() {
    show(Rect::new(0.0, 0.0, SIZE.0, SIZE.1));
}

/// A window of another shape gets black bars.
fn show(area: Rect) {
    let window = vec2(screen_width(), screen_height());
    let size = vec2(1.0, ASPECT) * window.x.min(window.y / ASPECT);
    let (corner, size) = (((window - size) / 2.0).as_ivec2(), size.as_ivec2());
    let viewport = Some((corner.x, corner.y, size.x, size.y));
    set_camera(&Camera2D { target: area.center(), zoom: 2.0 / area.size(), viewport, ..Camera2D::default() });
}
