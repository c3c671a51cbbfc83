//! The workloads that both the suite and the `stock-lua` program compile.

pub(crate) mod bare_loads;
pub(crate) mod large_game;
pub(crate) mod machine;
pub(crate) mod one_script;
pub(crate) mod wide;
pub(crate) mod workload;

/// Returns a list of names, each followed by a function that sets a control script up and returns its tick.
pub(crate) const DEEP_COPY: &str = include_str!("deep_copy.lua");
pub(crate) const CONTROL_SCRIPTS: &str = include_str!("control_scripts.lua");
