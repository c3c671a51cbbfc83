//! One call of a script's function, under the limits, and the report of its failure.

use std::cell::{Cell, RefCell, RefMut};

use anno_lua::__private::{Argument, Callee};
use anno_lua::mlua::{self, Function, Value};
use anno_mods::__private::{MOST_KEPT, ScriptId};
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::{call, metered, uncounted};
use anno_sandbox::LimitReached;

use super::Controls;
use super::profiler::{Called, KnownRow, Role};

/// How many events can be sent inside one another's handlers.
const MOST_NESTED: usize = 16;

/// Whether a call has succeeded, and its result or its error. Outside that are Lua's own errors, and the limits.
type Outcome = Result<mlua::Result<(bool, Value)>, LimitReached>;

/// A function that a script has registered.
pub(crate) struct Callback {
    pub(super) package: usize,
    pub(super) body: Function,
    callee: Callee,
    known_row: KnownRow,
}

impl Callback {
    /// `called` is `body`, or a function of ours around it.
    pub(super) fn new(
        controls: &Controls,
        package: usize,
        body: Function,
        called: &Function,
    ) -> mlua::Result<Self> {
        let callee = Callee::new(controls.lua(), called, &controls.on_error)?;
        Ok(Self { package, body, callee, known_row: KnownRow::default() })
    }
}

/// What the calls that are going on share.
#[derive(Default)]
pub(super) struct Calls {
    /// How many events have been sent from inside a script's call, and have not ended.
    depth: Cell<usize>,
    /// One for each depth, since an event's later handlers still need theirs.
    arguments: [RefCell<Argument>; MOST_NESTED + 1],
    /// The first failures of handlers since the game called the runtime, and how many there are in all.
    failures: RefCell<Vec<Diagnostic>>,
    failure_count: Cell<usize>,
}

impl Controls {
    #[inline]
    pub(crate) fn argument(&self) -> RefMut<'_, Argument> {
        self.calls.arguments[self.calls.depth.get()].borrow_mut()
    }

    #[inline]
    pub(super) fn is_nested(&self) -> bool {
        self.calls.depth.get() > 0
    }

    /// Whether the script's call that has sent an event has met a limit, so that no more of its handlers can run.
    #[inline]
    pub(super) fn has_met_a_limit(&self) -> bool {
        self.is_nested() && self.sandbox.run(|| ()).is_err()
    }

    /// Does `send`, which calls handlers from inside a script's call.
    pub(crate) fn nested(&self, send: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
        struct Leaving<'a>(&'a Cell<usize>);
        impl Drop for Leaving<'_> {
            fn drop(&mut self) {
                self.0.update(|depth| depth - 1);
            }
        }
        if self.calls.depth.get() == MOST_NESTED {
            return Err(format!("events can be sent inside one another only {MOST_NESTED} deep"));
        }
        self.calls.depth.update(|depth| depth + 1);
        let (_leaving, caller) = (Leaving(&self.calls.depth), self.run.running_package());
        // After a limit, the mod that has met it stays the running one, and so gets the blame.
        let outcome = self.sandbox.run(send).map_err(|limit| limit.to_string())?;
        caller.inspect(|caller| self.run.set_running(*caller));
        outcome
    }

    /// Gives the function's result.
    #[inline]
    pub(crate) fn call(
        &self,
        callback: &Callback,
        role: Role<'_>,
        argument: &Argument,
    ) -> Result<Value, Diagnostic> {
        if self.is_nested() {
            // Whether there is anything to prepare depends on earlier events, which a peer that has joined never saw.
            _ = uncounted(&self.sandbox, || argument.prepare(self.lua()).map(drop));
        }
        let Callback { package, body, callee, known_row } = callback;
        let called = Called { package: *package, role, body, known_row: Some(known_row) };
        self.as_mod(called, |used| call(&self.sandbox, callee, argument, used))
    }

    /// Has `call` call `body`, which is a function of the mod `package`, in protected mode.
    pub(super) fn enter(
        &self,
        package: usize,
        role: Role<'_>,
        body: &Function,
        call: impl FnOnce() -> mlua::Result<(bool, Value)>,
    ) -> Result<Value, Diagnostic> {
        self.as_mod(Called { package, role, body, known_row: None }, |used| {
            metered(&self.sandbox, used, call)
        })
    }

    /// Every call of a handler, a timer or a registered function comes through here.
    #[inline(always)]
    fn as_mod(
        &self,
        called: Called<'_>,
        call: impl FnOnce(Option<&mut u64>) -> Outcome,
    ) -> Result<Value, Diagnostic> {
        self.run.set_running(called.package);
        let (start, mut work) = (self.profiler.start(), 0);
        let outcome = call(start.is_some().then_some(&mut work));
        if let Some(start) = start {
            self.count_call(&called, start, work);
        }
        match outcome {
            Ok(Ok((true, result))) => Ok(result),
            outcome => Err(self.failure(outcome, Some(self.members[&called.package].script))),
        }
    }

    /// Has `call` run a whole file in protected mode. Any `script` is named in a report that has no line.
    pub(super) fn run_file(
        &self,
        package: usize,
        script: impl Into<Option<ScriptId>>,
        call: impl FnOnce() -> mlua::Result<(bool, Value)>,
    ) -> Result<Value, Diagnostic> {
        self.run.set_running(package);
        match self.sandbox.run(call) {
            Ok(Ok((true, result))) => Ok(result),
            outcome => Err(self.failure(outcome, script.into())),
        }
    }

    #[cold]
    fn failure(&self, outcome: Outcome, script: Option<ScriptId>) -> Diagnostic {
        match &outcome {
            // The limit ends the outermost call too, whose report needs the stack that was noted.
            Err(limit) if self.is_nested() => return Diagnostic::of_limit(limit),
            Err(LimitReached::Memory(limit)) => self.note_holders(*limit),
            _ => {}
        }
        self.run.describe_failure(outcome, script)
    }

    /// Keeps the failure of a handler for the report of the game's call, and lets the others go on.
    #[inline]
    pub(super) fn note<T>(&self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|failure| self.keep(failure)).ok()
    }

    #[cold]
    fn keep(&self, failure: Diagnostic) {
        if self.has_met_a_limit() {
            return;
        }
        self.calls.failure_count.update(|count| count + 1);
        let mut failures = self.calls.failures.borrow_mut();
        if failures.len() < MOST_KEPT {
            failures.push(failure);
        }
    }

    /// Ends a call by the game, which fails if any handler has.
    #[inline]
    pub(crate) fn with_failures<R>(&self, outcome: Result<R, Diagnostic>) -> Result<R, Diagnostics> {
        match self.note(outcome) {
            Some(result) if self.calls.failure_count.get() == 0 => Ok(result),
            _ => Err(Diagnostics::out_of(self.calls.failures.take(), self.calls.failure_count.take(), 0)),
        }
    }

    /// Points a diagnostic at the line where a function begins.
    pub(crate) fn at_callback(&self, callback: &Callback, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.in_mod(self.name_of(callback.package));
        self.run.definition_of(&callback.body).into_iter().fold(diagnostic, Diagnostic::at)
    }
}
