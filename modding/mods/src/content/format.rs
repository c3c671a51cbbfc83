//! Chooses between JSON and TOML by a file's name.

use anno_backend::Places;
use anno_core::read::{Source, from_source};
use anno_core::{Loaded, Options, Reflect, Report};

use super::comments::WithoutComments;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Json,
    Toml,
}

impl Format {
    pub(crate) fn of(path: &str) -> Self {
        if path.to_ascii_lowercase().ends_with(".toml") { Self::Toml } else { Self::Json }
    }

    /// Reads a file. With `drops_comments`, a key that begins with `//` is a comment in every table.
    pub(crate) fn read<T: Reflect>(
        self,
        bytes: &[u8],
        options: &Options,
        drops_comments: bool,
    ) -> Result<Loaded<T>, Report> {
        let read = |source: &mut dyn Source| match drops_comments {
            true => from_source(&mut WithoutComments::new(source), options),
            false => from_source(source, options),
        };
        match self {
            Self::Json => anno_json::__private::with_source(bytes, read)?,
            #[cfg(feature = "toml")]
            Self::Toml => anno_toml::__private::with_source(bytes, read)?,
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
            Self::Toml => anno_toml::__private::places(bytes),
            _ => anno_json::__private::places(bytes),
        }
    }
}
