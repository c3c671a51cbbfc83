//! The state itself, and how scripts are run in it.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use anno_core::words::{clip, printable};
use anno_lua::mlua::{self, Function, Lua, LuaString, Table};

use crate::guard::Guard;
use crate::{LimitReached, Limits, library};

const LONGEST_PRINT: usize = 1 << 20;

/// A limited Lua state that gives the same results on every machine.
///
/// Add the game's own globals to [`lua`](Self::lua), and call scripts inside [`run`](Self::run).
///
/// ```
/// use anno::sandbox::{Limits, Sandbox};
///
/// let sandbox = Sandbox::new(Limits::new())?;
/// let lua = sandbox.lua();
/// lua.globals().set("double", lua.create_function(|_, number: i64| Ok(number * 2))?)?;
/// assert_eq!(sandbox.run(|| lua.load("double(21)").eval::<i64>())??, 42);
/// assert!(sandbox.run(|| lua.load("os.exit()").exec())?.is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sandbox {
    /// What the library's Lua files share with each other and with Rust. Scripts cannot reach it.
    shared: Table,
    guard: Arc<Guard>,
    lua: Lua,
}

impl Sandbox {
    /// A new state. It fails if the process has a C locale that would change how Lua compares strings.
    pub fn new(limits: Limits) -> mlua::Result<Self> {
        let guard = Arc::new(Guard::new(limits));
        let (lua, shared) = library::open(&guard)?;
        let sandbox = Self { shared, guard, lua };
        sandbox.on_print(|text| {
            let lines: String =
                text.split('\n').map(|line| printable(line.replace('\t', " ")) + "\n").collect();
            _ = io::stderr().write_all(lines.as_bytes());
        })?;
        sandbox.seed_random("")?;
        // To mlua, a limit of 0 is no limit.
        sandbox.lua.set_memory_limit(limits.memory.max(1))?;
        Ok(sandbox)
    }

    /// The Lua state. Call scripts only inside [`run`](Self::run): elsewhere no clock runs, and they can
    /// catch a memory error.
    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// Does `work`, which calls scripts, and gives its result unless a limit was reached meanwhile.
    ///
    /// The state can be used again afterwards, with whatever the scripts had done until they were stopped.
    /// A `run` inside another shares its time.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, LimitReached> {
        let guard = &*self.guard;
        let watched =
            || anno_lua::watching(&self.lua, &guard.is_short_of_memory, &|| guard.reached().is_some(), work);
        self.guard.timed(watched)?.map_err(|error| match error {
            mlua::Error::MemoryError(_) => LimitReached::Memory(self.guard.limits.memory),
            other => LimitReached::Other(other.to_string()),
        })
    }

    /// Sends what scripts `print` to `print`. By default it goes to stderr, with control characters escaped.
    pub fn on_print(&self, print: impl Fn(&str) + Send + 'static) -> mlua::Result<()> {
        let guard = self.guard.clone();
        let print = self.lua.create_function(move |_, text: LuaString| {
            // A `__close` handler still runs after a limit, and must leave no trace.
            if guard.reached().is_none() {
                print(&clip(&text.to_string_lossy(), LONGEST_PRINT));
            }
            Ok(())
        })?;
        self.shared.set("print", print)
    }

    /// Starts `math.random` on the numbers that belong to `seed`. A new sandbox has those of `""`.
    pub fn seed_random(&self, seed: &str) -> mlua::Result<()> {
        let seed = seed.bytes().fold(0_i64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        self.shared.get::<Function>("randomseed")?.call(seed)
    }
}

/// The table that the library's Lua files share.
pub fn shared(sandbox: &Sandbox) -> &Table {
    &sandbox.shared
}

/// What keeps the sandbox's limits.
pub fn guard(sandbox: &Sandbox) -> &Arc<Guard> {
    &sandbox.guard
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.guard.limits).finish_non_exhaustive()
    }
}
