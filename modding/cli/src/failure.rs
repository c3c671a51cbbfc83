//! How a subcommand fails, which decides the exit status.

use anno_mods::Diagnostics;

/// Why a subcommand ended early.
pub(crate) enum Failure {
    /// Exit status 1.
    BadMods(Diagnostics),
    /// Exit status 1.
    Other(String),
    /// Exit status 1, and the output has said why.
    Explained,
    /// Exit status 2.
    BadUsage(String),
    /// Whoever was reading the output has had enough, which is no error.
    ClosedPipe,
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::BadMods(diagnostics)
    }
}
