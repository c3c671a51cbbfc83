//! Chooses between JSON and TOML by a file's name.

use anno_backend::Places;
use anno_core::{Loaded, Options, Reflect, Report};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Json,
    Toml,
}

impl Format {
    pub(crate) fn of(path: &str) -> Self {
        if path.to_ascii_lowercase().ends_with(".toml") { Self::Toml } else { Self::Json }
    }

    pub(crate) fn read<T: Reflect>(self, bytes: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
        match self {
            Self::Json => anno_json::from_slice_with(bytes, options),
            #[cfg(feature = "toml")]
            Self::Toml => anno_toml::from_slice_with(bytes, options),
            #[cfg(not(feature = "toml"))]
            Self::Toml => {
                let message = "this game was built without anno's `toml` feature, so it cannot read TOML";
                Err(anno_core::Problem::new(anno_core::ProblemKind::Syntax, message).into())
            }
        }
    }

    /// Where each key and value of a file stands.
    pub(crate) fn places(self, bytes: &[u8]) -> Places {
        match self {
            #[cfg(feature = "toml")]
            Self::Toml => anno_toml::places(bytes),
            _ => anno_json::places(bytes),
        }
    }
}
