//! The state itself, and how scripts are run in it.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anno_core::words::{clip, printable};
use anno_lua::argument::{Argument, Callee, Returned};
use anno_lua::mlua::{self, Function, Lua, LuaString, Table};
use anno_lua::watch::{Watch, Watched, Watcher};

use crate::guard::Guard;
use crate::{LimitReached, Limits, library};

const LONGEST_PRINT: usize = 1 << 20;
/// Making this many bytes of a long string costs one unit of work.
const BYTES_IN_A_UNIT: usize = 64;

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
    guard: Arc<Guard>,
    watcher: Watcher,
    lua: Lua,
}

impl Sandbox {
    /// A new state. It fails if the process has a C locale that would change how Lua compares strings.
    pub fn new(limits: Limits) -> mlua::Result<Self> {
        Self::open(limits, false)
    }

    /// A new state for scripts that run during play, where a peer may join from a save.
    ///
    /// Nothing that a script can observe here outlasts a [`run`](Self::run), apart from its own variables
    /// and its [random numbers](Self::random_state). `math.sin` and the like are the same on every machine.
    ///
    /// ```
    /// use anno::sandbox::{LimitReached, Limits, Sandbox};
    ///
    /// let sandbox = Sandbox::for_play(Limits::new().work(1_000_000).time(std::time::Duration::MAX))?;
    /// let globals = sandbox.new_globals("my-mod")?;
    /// let script = sandbox.compile("while true do pcall(error) end", "@control.lua", &globals)?;
    /// assert!(matches!(sandbox.run(|| script.call::<()>(())), Err(LimitReached::Work(_))));
    /// # Ok::<(), anno::lua::mlua::Error>(())
    /// ```
    pub fn for_play(limits: Limits) -> mlua::Result<Self> {
        Self::open(limits, true)
    }

    fn open(limits: Limits, is_for_play: bool) -> mlua::Result<Self> {
        let guard = Arc::new(Guard::new(limits));
        // mlua collects all garbage when a state's first handle is dropped, so that is done while there is none.
        let (lua, shared) =
            library::open(&guard, is_for_play).map(|(first, shared)| (first.clone(), shared))?;
        let watcher = Watcher::new(&lua, &shared.get("counter")?)?;
        let sandbox = Self { shared, guard, watcher, lua };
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
    /// A `run` inside another shares its time and its budget.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> Result<R, LimitReached> {
        self.watched(|_| work()).map_err(|limit| *limit)
    }

    /// The errors are boxed, since moving large results about would be much of the cost of an event.
    #[inline(always)]
    fn watched<R>(&self, work: impl FnOnce(&Watched<'_>) -> R) -> Result<R, Box<LimitReached>> {
        let guard = &*self.guard;
        let watched = || -> Result<R, Box<mlua::Error>> {
            let is_new = guard.take_is_new();
            if is_new && guard.has_leftovers.load(Relaxed) {
                self.forget_leftovers()?;
            }
            let allows_string = |bytes| guard.spend((bytes / BYTES_IN_A_UNIT) as u64);
            let watch = Watch {
                is_short: &guard.is_short_of_memory,
                must_stop: &|| guard.reached().is_some(),
                // With a budget and no clock, the scripts stop by themselves.
                has_hook: guard.has_clock() || guard.limits.work.is_none(),
                allows_string: &allows_string,
                counter: is_new.then(|| guard.first_portion()),
            };
            self.watcher.watch(&watch, work)
        };
        let (_run, result) = (guard.enter(), watched());
        match guard.reached() {
            Some(limit) => Err(limit.into()),
            None => result.map_err(|error| self.as_limit(*error)),
        }
    }

    fn forget_leftovers(&self) -> mlua::Result<()> {
        self.shared.get::<Function>("forget_leftovers")?.call::<()>(())?;
        self.guard.has_leftovers.store(false, Relaxed);
        Ok(())
    }

    #[cold]
    fn as_limit(&self, error: mlua::Error) -> Box<LimitReached> {
        Box::new(match error {
            mlua::Error::MemoryError(_) => LimitReached::Memory(self.guard.limits.memory),
            other => LimitReached::Other(other.to_string()),
        })
    }

    /// Compiles a script that has `globals` for its own, and counts toward the [budget](Limits::work).
    ///
    /// `chunk_name` is as for mlua, so `"@control.lua"` gives messages that begin with `control.lua:7:`.
    pub fn compile(&self, source: &str, chunk_name: &str, globals: &Table) -> mlua::Result<Function> {
        let compile: Function = self.shared.get("compile")?;
        let (script, problem): (Option<Function>, Option<LuaString>) =
            compile.call((source, chunk_name, globals))?;
        script.ok_or_else(|| match problem.map(|problem| problem.to_string_lossy()).unwrap_or_default() {
            message if message == "not enough memory" => mlua::Error::MemoryError(message),
            message => mlua::Error::SyntaxError { incomplete_input: message.ends_with("<eof>"), message },
        })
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
        self.generator(globals)?.get("state")
    }

    /// Makes `math.random` go on from a [saved state](Self::random_state).
    pub fn set_random_state(&self, globals: &Table, state: i64) -> mlua::Result<()> {
        self.generator(globals)?.set("state", state)
    }

    fn generator(&self, globals: &Table) -> mlua::Result<Table> {
        let generator: Option<Table> = self.shared.get::<Table>("generators")?.get(globals)?;
        generator.ok_or_else(|| mlua::Error::runtime("these globals do not come from `new_globals`"))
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
        self.shared.get::<Function>("randomseed")?.call(seed_number(seed))
    }
}

fn seed_number(seed: &str) -> i64 {
    seed.bytes().fold(0, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()))
}

/// Calls a function as one run, with a fresh copy of `argument`.
#[inline(always)]
pub fn call(sandbox: &Sandbox, callee: &Callee, argument: &Argument) -> Result<Returned, Box<LimitReached>> {
    let argument = argument.prepare(&sandbox.lua).map_err(|error| sandbox.as_limit(error))?;
    sandbox.watched(|watched| watched.call(callee, &argument))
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
