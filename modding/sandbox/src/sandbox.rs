//! The state itself, and how scripts are run in it.

use std::fmt;
use std::io::{self, Write};

use anno_core::__private::words::{clip, printable};
use anno_lua::__private::{Argument, Callee};
use anno_lua::mlua::chunk::ChunkMode;
use anno_lua::mlua::{self, Function, Lua, LuaString, Table, Value};

use crate::heap::Image;
use crate::raw::capture::Baseline;
use crate::raw::keeper::Keeper;
use crate::raw::rebuild::Step;
use crate::raw::rewind::HeapSnapshot;
use crate::raw::state::Meter;
use crate::{LimitReached, Limits, library, raw};

const LONGEST_PRINT: usize = 1 << 20;

/// A limited Lua state that gives the same results on every machine.
///
/// Add the game's own globals to [`lua`](Self::lua), and call scripts inside [`run`](Self::run). Clones
/// share everything.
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
#[derive(Clone)]
pub struct Sandbox {
    /// What the library's Lua files share with each other and with Rust. Scripts cannot reach it.
    shared: Table,
    limits: Limits,
    meter: Meter,
    lua: Lua,
}

impl Sandbox {
    /// A new state. It fails if mlua has been linked to another Lua than the one that anno builds.
    pub fn new(limits: Limits) -> mlua::Result<Self> {
        Self::open(limits, false)
    }

    /// A new state for scripts that run during play, where a peer may join from a save.
    ///
    /// Nothing that a script can observe here outlasts a [`run`](Self::run), apart from its own variables
    /// and its [random numbers](Self::random_state).
    ///
    /// ```
    /// use anno::sandbox::{LimitReached, Limits, Sandbox};
    ///
    /// let sandbox = Sandbox::for_play(Limits::new().work(1_000_000))?;
    /// let globals = sandbox.new_globals("my-mod")?;
    /// let script = sandbox.compile("while true do pcall(error) end", "@control.lua", &globals)?;
    /// assert!(matches!(sandbox.run(|| script.call::<()>(())), Err(LimitReached::Work(_))));
    /// # Ok::<(), anno::lua::mlua::Error>(())
    /// ```
    pub fn for_play(limits: Limits) -> mlua::Result<Self> {
        Self::open(limits, true)
    }

    fn open(limits: Limits, is_for_play: bool) -> mlua::Result<Self> {
        // mlua collects all garbage when a state's first handle is dropped, so that is done while there is none.
        let (lua, meter, shared) =
            library::open(is_for_play).map(|(first, meter, shared)| (first.clone(), meter, shared))?;
        let sandbox = Self { shared, limits, meter, lua };
        sandbox.on_print(|text| {
            let lines: String =
                text.split('\n').map(|line| printable(line.replace('\t', " ")) + "\n").collect();
            _ = io::stderr().write_all(lines.as_bytes());
        })?;
        sandbox.seed_random("")?;
        Keeper::install(&sandbox.lua, limits.memory)?;
        // To mlua, a limit of 0 is no limit.
        sandbox.lua.set_memory_limit(limits.memory.max(1))?;
        Ok(sandbox)
    }

    /// The Lua state. Call scripts only inside [`run`](Self::run): elsewhere they have no clock and no
    /// budget, and can catch a memory error.
    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// Does `work`, which calls scripts, and gives its result unless a limit was reached meanwhile.
    ///
    /// The state can be used again afterwards, with whatever the scripts had done until they were stopped.
    /// A `run` inside another shares its time and its budget.
    #[inline]
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, LimitReached> {
        self.meter.run(&self.lua, &self.limits, None, work)
    }

    /// Compiles a script that has `globals` for its own. The source must be text.
    ///
    /// `chunk_name` is as for mlua, so `"@control.lua"` gives messages that begin with `control.lua:7:`.
    pub fn compile(&self, source: &str, chunk_name: &str, globals: &Table) -> mlua::Result<Function> {
        let chunk = self.lua.load(source).set_name(chunk_name).set_mode(ChunkMode::Text);
        chunk.set_environment(globals.clone()).into_function()
    }

    /// New globals for one mod, through which it cannot change anything that another mod uses.
    ///
    /// They have copies of the libraries as the sandbox made them, their own `_G`, a `load` that defaults to
    /// them, and a `math.random` that starts on the numbers that belong to `seed`. From now on, no script
    /// can get at the metatable of strings.
    pub fn new_globals(&self, seed: &str) -> mlua::Result<Table> {
        self.shared.get::<Function>("new_globals")?.call(seed_number(seed))
    }

    /// The whole state of `math.random` in [globals that this sandbox has made](Self::new_globals), to save.
    pub fn random_state(&self, globals: &Table) -> mlua::Result<i64> {
        self.generator(globals)?.get(1)
    }

    /// Makes `math.random` go on from a [saved state](Self::random_state).
    pub fn set_random_state(&self, globals: &Table, state: i64) -> mlua::Result<()> {
        self.generator(globals)?.set(1, state)
    }

    fn generator(&self, globals: &Table) -> mlua::Result<Table> {
        let generator: Option<Table> = self.shared.get::<Table>("generators")?.get(globals)?;
        generator.ok_or_else(|| mlua::Error::runtime("these globals do not come from `new_globals`"))
    }

    /// Sends what scripts `print` to `print`. By default it goes to stderr, with control characters escaped.
    pub fn on_print(&self, print: impl Fn(&str) + Send + 'static) -> mlua::Result<()> {
        let print = self.lua.create_function(move |_, text: LuaString| {
            print(&clip(&text.to_string_lossy(), LONGEST_PRINT));
            Ok(())
        })?;
        self.shared.set("print", print)
    }

    /// Starts `math.random` on the numbers that belong to `seed`. A new sandbox has those of `""`.
    pub fn seed_random(&self, seed: &str) -> mlua::Result<()> {
        self.shared.get::<Function>("randomseed")?.call(seed_number(seed))
    }
}

fn seed_number(seed: &str) -> i64 {
    seed.bytes().fold(0, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()))
}

/// As [`Sandbox::run`]. `used` gets the units of work that it has taken.
#[inline(always)]
pub fn metered<R>(
    sandbox: &Sandbox,
    used: Option<&mut u64>,
    work: impl FnOnce() -> R,
) -> Result<R, LimitReached> {
    sandbox.meter.run(&sandbox.lua, &sandbox.limits, used, work)
}

/// Calls a function as one [`metered`] run, with a fresh copy of `argument`.
#[inline(always)]
pub fn call(
    sandbox: &Sandbox,
    callee: &Callee,
    argument: &Argument,
    used: Option<&mut u64>,
) -> Result<mlua::Result<(bool, Value)>, LimitReached> {
    match argument.prepare(&sandbox.lua) {
        Ok(argument) => metered(sandbox, used, || callee.call(&sandbox.lua, &argument)),
        Err(mlua::Error::MemoryError(_)) => Err(LimitReached::Memory(sandbox.limits.memory)),
        Err(error) => Ok(Err(error)),
    }
}

/// Does `work` for free. It is for the host's own bookkeeping, where that depends on a cache.
pub fn uncounted<R>(sandbox: &Sandbox, work: impl FnOnce() -> R) -> R {
    sandbox.meter.uncounted(&sandbox.lua, work)
}

/// Has the garbage collector wait until scripts have allocated `bytes` more.
pub fn put_off_collection(sandbox: &Sandbox, bytes: usize) -> mlua::Result<()> {
    sandbox.meter.put_off_collection(&sandbox.lua, bytes)
}

/// Takes one step for each of `image.now`, and gives a list of the bound functions that it has made.
///
/// `given` has foreign objects by their numbers. `chunks` has the compiled file for each source that begins with `@`, by
/// the number of that string. In a part, the baseline's objects and strings count on from the image's.
///
/// It runs under the sandbox's clock and memory limit.
pub fn rebuild(
    sandbox: &Sandbox,
    baseline: &Baseline,
    plan: (&Image<'_>, &[Step]),
    [given, chunks]: [&Table; 2],
) -> Result<mlua::Result<Table>, LimitReached> {
    let (lua, limits) = (&sandbox.lua, Limits { work: None, ..sandbox.limits });
    // It makes many objects and no garbage.
    lua.gc_stop();
    let run = || {
        sandbox.meter.run(lua, &limits, None, || raw::rebuild::rebuild(lua, baseline, plan, [given, chunks]))
    };
    let outcome =
        with_more_memory(sandbox, raw::rebuild::scaffolding(baseline, plan.0).min(limits.memory), run);
    lua.gc_restart();
    outcome
}

/// Puts each object of a snapshot back as it was.
///
/// # Panics
/// If the snapshot is not [of this baseline](HeapSnapshot::is_of).
pub fn rewind(sandbox: &Sandbox, baseline: &Baseline, snapshot: &HeapSnapshot) -> mlua::Result<()> {
    with_more_memory(sandbox, usize::MAX, || snapshot.rewind(&sandbox.lua, baseline))
}

/// Does `work` with a memory limit that is `bytes` higher.
pub fn with_more_memory<R>(sandbox: &Sandbox, bytes: usize, work: impl FnOnce() -> R) -> R {
    struct Lowering<'a>(&'a Keeper, usize);
    impl Drop for Lowering<'_> {
        fn drop(&mut self) {
            self.0.set_memory_limit(self.1);
        }
    }
    let keeper = Keeper::of(&sandbox.lua).expect("a sandbox has a keeper");
    let limit = Lowering(&keeper, keeper.memory_limit());
    keeper.set_memory_limit(limit.1.saturating_add(bytes));
    work()
}

/// The table that the library's Lua files share.
pub fn shared(sandbox: &Sandbox) -> &Table {
    &sandbox.shared
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.limits).finish_non_exhaustive()
    }
}
