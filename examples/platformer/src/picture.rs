//! The client's run as an SVG picture, like a long exposure.

use hecs::{EntityRef, World};

use crate::data::*;

/// Adds a dot for each entity, which its animation makes pulse, and a mark for the camera.
pub(crate) fn expose(world: &World, marks: &mut Vec<String>) {
    for entity in world {
        if let Some(camera) = entity.get::<&Camera>() {
            marks.push(format!(r#"<path d="M{:.2} 0v.3" stroke="slategray" stroke-width=".05"/>"#, camera.x));
        }
        if let Some(at) = entity.get::<&Position>() {
            let radius =
                0.16 + 0.03 * entity.get::<&Animation>().map_or(2, |animation| animation.frame) as f32;
            let (x, y, color) = (at.x, at.y - 0.3, color(entity));
            let dot = format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{color}"/>"#);
            if !marks.contains(&dot) {
                marks.push(dot);
            }
        }
    }
}

fn color(entity: EntityRef<'_>) -> String {
    match entity.get::<&Fireball<Drawn>>() {
        Some(fireball) => fireball.parent.color.replace(|letter: char| !letter.is_ascii_alphabetic(), ""),
        None if entity.has::<Flame<Fireball<Drawn>>>() => "mediumorchid".into(),
        None if entity.has::<Player>() => "royalblue".into(),
        None if entity.has::<Enemy>() => "black".into(),
        None if entity.has::<Goal>() => "goldenrod".into(),
        None => "crimson".into(),
    }
}

pub(crate) fn svg<F>(level: &Level<F>, marks: &[String]) -> String {
    let (width, height) = (level.rows.iter().map(String::len).max().unwrap_or(0), level.rows.len());
    let solid = level.tiles().filter(|&(tile, _)| tile == '#');
    let ground: String = solid.map(|(_, at)| format!("M{} {}h1v-1h-1z", at.x - 0.5, at.y)).collect();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{}">
<rect width="{width}" height="{height}" fill="aliceblue"/>
<path d="{ground}" fill="olivedrab"/>
{}
</svg>
"#,
        width * 20,
        marks.join("\n")
    )
}
