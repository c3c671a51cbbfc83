//! The tests that mods bring in `tests/*.lua`.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use anno_core::__private::words::printable;
use anno_core::context;
use anno_mods::__private::{Script, test_files};
use anno_mods::{Diagnostic, Diagnostics, LoadedMods};
use anno_sandbox::LimitReached;

use crate::controls::{Controls, Muted, Pause, TestFile};
use crate::{Headless, Holds, Simulation};

/// A test that a mod has declared with `test(name, f)`. It displays as `mod::file::name`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModTest {
    mod_name: String,
    path: String,
    /// `None` stands for a file whose top level fails.
    name: Option<Vec<u8>>,
}

impl ModTest {
    /// The mod whose test this is.
    pub fn mod_name(&self) -> &str {
        &self.mod_name
    }

    /// Whether `part` is in the test's full name. That holds for a file that has failed, whose tests could have any name.
    pub fn may_be_named(&self, part: &str) -> bool {
        self.name.is_none() || self.to_string().contains(part)
    }
}

impl fmt::Display for ModTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file =
            self.path.rsplit('/').next().and_then(|file| file.strip_suffix(".lua")).unwrap_or_default();
        let name = self.name.as_ref().map(|name| format!("::{}", String::from_utf8_lossy(name)));
        f.write_str(&printable(format!("{}::{file}{}", self.mod_name, name.unwrap_or_default())))
    }
}

impl<'a, G: Simulation<W, C>, W: Holds<C>, C> Headless<'a, G, W, C> {
    /// The tests of all the mods, in load order. A file that fails before its tests are known counts as one test, which
    /// fails. The error is that of a game which does not start.
    ///
    /// ```
    /// use anno::mods::{Diagnostics, Loader, Source};
    /// use anno::runtime::{Headless, Runtime, Simulation};
    /// # use anno::Reflect;
    /// # #[derive(Reflect)] struct Data {}
    /// # #[derive(Reflect)] #[anno(rename_all = "snake_case")] enum Event { #[anno(tick)] Tick }
    /// # #[derive(Reflect)] struct Game {}
    /// # #[anno::api] impl Game {}
    /// # impl Simulation for Game {
    /// #     type Data = Data;
    /// #     type Event = Event;
    /// #     fn new(_: &Data) -> Self { Game {} }
    /// #     fn tick(&mut self, _: &Data, runtime: &mut Runtime<Event, Game>) -> Result<(), Diagnostics> {
    /// #         runtime.emit(self, &Event::Tick)
    /// #     }
    /// # }
    ///
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("control.lua", "script.after(5, function() storage.is_ripe = true end)"),
    ///     ("tests/fruit.lua", "test('ripens', function() test.play(5) assert(storage.is_ripe) end)"),
    /// ]);
    /// let mods = Loader::<Data>::new().source(base).load()?.into_shared();
    /// for test in Headless::<Game>::tests(&mods)? {
    ///     assert_eq!(test.to_string(), "base::fruit::ripens");
    ///     Headless::<Game>::start(&mods)?.run_test(&test)?;
    /// }
    /// # Ok::<(), Diagnostics>(())
    /// ```
    pub fn tests(mods: &'a LoadedMods<Arc<G::Data>>) -> Result<Vec<ModTest>, Diagnostics> {
        let mut tests = Vec::new();
        for file in test_files(&mods.plan) {
            let (mod_name, path) = (mods.plan.set.packages[file.package].name.clone(), file.path.clone());
            let names = context::provide(Rc::new(Muted), || {
                Ok::<_, Diagnostics>(match Self::start(mods)?.load_tests(file) {
                    Ok(loaded) => loaded.names.into_iter().map(Some).collect(),
                    Err(_) => vec![None],
                })
            })?;
            tests.extend(names.into_iter().map(|name| ModTest {
                mod_name: mod_name.clone(),
                path: path.clone(),
                name,
            }));
        }
        Ok(tests)
    }

    /// Runs one of the [`tests`](Self::tests) in this game. It fails with the test's own error, with that of any handler that
    /// fails meanwhile, or when it has played for longer than the loader's time limit.
    pub fn run_test(mut self, test: &ModTest) -> Result<(), Diagnostics> {
        self.play_test(test).map_err(Diagnostics::without_summary)
    }

    fn play_test(&mut self, test: &ModTest) -> Result<(), Diagnostics> {
        let (plan, start) = (&self.mods.plan, Instant::now());
        let is_its_file =
            |file: &Script| file.path == test.path && plan.set.packages[file.package].name == test.mod_name;
        let file = test_files(plan).into_iter().find(is_its_file);
        let file = self
            .load_tests(file.ok_or_else(|| Diagnostic::error(format!("these mods have no test {test}")))?)?;
        let Some(name) = &test.name else { return Ok(()) };
        let check_time = || match plan.config.time_limit {
            limit if start.elapsed() > limit => Err(Diagnostic::of_limit(&LimitReached::Time(limit)).into()),
            _ => Ok(()),
        };
        while let Some(Pause { ticks, location }) =
            self.in_scripts(|controls| controls.go_on_with_test(&file, name))?
        {
            let during = |label: String, report: Diagnostics| report.each_with(&label, location.as_ref());
            check_time().map_err(|report| during("at this call".into(), report))?;
            for tick in 1..=ticks {
                let played = self.tick().and_then(|()| check_time());
                played.map_err(|report| during(format!("in tick {tick} of this call"), report))?;
            }
        }
        Ok(())
    }

    fn load_tests(&mut self, file: Script) -> Result<TestFile, Diagnostics> {
        let (functions, lua) = (self.runtime.stage.functions.clone(), self.runtime.lua().clone());
        self.in_scripts(|controls| controls.load_tests(file, &|| functions.table(&lua)))
    }

    fn in_scripts<R>(
        &mut self,
        work: impl FnOnce(&Controls) -> Result<R, Diagnostic>,
    ) -> Result<R, Diagnostics> {
        let controls = self.runtime.started()?;
        self.runtime.stage.perform(controls, (&mut self.game, &mut self.world), || work(controls))
    }
}
