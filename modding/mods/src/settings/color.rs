//! The value of a `color-setting`.

use anno_core::StandIn;
use anno_derive::Reflect;

/// Red, green, blue and alpha, each from 0 to 1.
#[derive(PartialEq, PartialOrd, Reflect)]
#[anno(crate = anno_core, stand_in = WrittenColor)]
pub(super) struct Color([f64; 4]);

/// As in Factorio, the parts go from 0 to 1, or from 0 to 255 if any is above 1.
#[derive(Reflect)]
#[anno(crate = anno_core, positional)]
pub(super) struct WrittenColor {
    #[anno(range = 0.0..=255.0)]
    r: f64,
    #[anno(range = 0.0..=255.0)]
    g: f64,
    #[anno(range = 0.0..=255.0)]
    b: f64,
    /// Opaque if absent.
    #[anno(range = 0.0..=255.0)]
    a: Option<f64>,
}

impl StandIn<Color> for WrittenColor {
    fn from_real(&Color([r, g, b, a]): &Color) -> Self {
        Self { r, g, b, a: Some(a) }
    }

    fn into_real(self) -> Result<Color, String> {
        let Self { r, g, b, a } = self;
        let full = if [r, g, b].into_iter().chain(a).any(|part| part > 1.0) { 255.0 } else { 1.0 };
        Ok(Color([r, g, b, a.unwrap_or(full)].map(|part| part / full)))
    }
}
