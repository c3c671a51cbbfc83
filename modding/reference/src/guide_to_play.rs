//! The parts of the guide on control scripts: handlers, timers, tests, the console and saves.

use anno_core::outline::{Entry, Syntax};
use anno_lua::__private::{key, quoted};

use crate::game::kind_title;
use crate::guide::{MOD_NAME, part};
use crate::html::{escaped, example, json_string, link, typed};
use crate::site::Site;
use crate::starter::TEST_FILE;

const TIMERS: &str = r#"local function report(label)
  print(label, storage.count)
end

local function stop(handle)
  handle:cancel()
end

script.on_init(function()
  local reports = script.every(20, report, "counted")
  script.after(90, stop, reports)
end)"#;

const OWN_EVENT: &str = r#"script.on_event("my-mod:ready", function(event)
  print("ready with", event.count)
end)

script.on_init(function()
  script.raise("my-mod:ready", { count = storage.count })
end)"#;

const CLIENT: &str = r#"local seen = 0

script.on_event(EVENT, function()
  seen = seen + 1
  if seen % 300 == 0 then print("this player has seen", seen) end
end)"#;

const CONSOLE_LINES: &str = "storage\nstorage.count = 100\n/play 5\nstorage.count";

const MENDING: &str =
    "-- Version 0.1.0 called this number `total`, and `on_init` does not run again for an old save.
-- This also runs when a player adds the mod to a save, which has no such number.
if storage.total then
  storage.count, storage.total = storage.total, nil
end";

impl Site<'_> {
    pub(crate) fn guide_to_play(&self) -> String {
        let mut parts = vec![self.acting_during_play(), self.filters()];
        parts.extend(self.tick().map(|_| timers()));
        parts.extend([own_events(), self.client_script()]);
        if self.game.has_run_command {
            parts.extend([self.testing(), self.console(), self.profile()]);
        }
        parts.push(self.migrations());
        parts.concat()
    }

    fn acting_during_play(&self) -> String {
        let playing = self.game.has_run_command.then(|| {
            format!(
                "<p>This plays without a screen. It shows what you <code>print</code>, and the line of any error:</p>\n{}",
                self.try_it("run --ticks 600")
            )
        });
        let body = format!(
            "<p>Your <code>control.lua</code> adds handlers for {}, and those use {}, which cannot be used \
             while the file itself is loading. A new mod begins with this one:</p>\n{}\
             <p>A save keeps all that your script has. When the mods change, the script loads afresh, and only \
             <code>storage</code> and the timers and handlers from play come back. No table is weak, so <code>__mode</code> \
             removes nothing. {} lists what else the script finds.</p>\n{}",
            link("events", "events"),
            link("game", "game"),
            example("guide.control", "control.lua", &escaped(&self.control_script())),
            link("script", "Control scripts"),
            playing.unwrap_or_default(),
        );
        part("control", "Acting during play: control.lua", &body)
    }

    /// A value that an event's field can have in any game, as Lua.
    fn filter_value(&self, entry: &Entry) -> Option<String> {
        entry.field.as_ref()?;
        match self.outline.resolve(&entry.syntax) {
            Syntax::Ref(target) => self
                .directory
                .family(target)
                .iter()
                .find_map(|&kind| self.examples.base_name(kind))
                .map(quoted),
            Syntax::Bool => Some("true".into()),
            _ => None,
        }
    }

    fn filters(&self) -> String {
        let script = self.play.events.iter().find_map(|(variant, payload)| {
            let mut fields = self.event_fields(payload)?.iter();
            let (field, value) =
                fields.find_map(|entry| Some((key(entry.names.written), self.filter_value(entry)?)))?;
            let name = quoted(variant.name());
            Some(format!(
                "script.on_event({name}, function(event)\n  print(event)\nend, {{ {field} = {value} }})"
            ))
        });
        let body = format!(
            "<p>A table after the handler is a filter: the values that the event's fields must have. The game tests it \
             without running your script, so it is faster than an <code>if</code>.</p>\n{}\
             <p>You can add a handler at any time, also in another handler. <code>script.on_event</code> gives a handle, \
             and {} ends the handler.</p>",
            script
                .map(|script| example("guide.filters", "control.lua", &escaped(&script)))
                .unwrap_or_default(),
            link("script.handle.cancel", "handle:cancel()"),
        );
        part("filters", "Filters, and cancelling a handler", &body)
    }

    fn client_script(&self) -> String {
        let script = self.counted_event().map(|variant| CLIENT.replace("EVENT", &quoted(variant.name())));
        let playing = self.game.has_run_command.then(|| self.try_it("run --ticks 600 --client"));
        let body = format!(
            "<p>Your <code>client.lua</code> runs on one player's machine, for what that player sees. It gets the events and \
             reads the game, and cannot change it. {} lists what it finds.</p>\n{}{}",
            link("client", "Client scripts"),
            script.map(|script| example("guide.client", "client.lua", &escaped(&script))).unwrap_or_default(),
            playing.unwrap_or_default(),
        );
        part("client", "One player's screen: client.lua", &body)
    }

    fn testing(&self) -> String {
        let body = format!(
            "<p>Each file in your folder <code>tests</code> declares {}, which see your <code>storage</code> and \
             <code>game</code>.</p>\n{}<p>This runs them, and shows the line of each failure:</p>\n{}",
            link("tests", "tests"),
            example("guide.tests", TEST_FILE, &escaped(&self.test_script())),
            self.try_it("test"),
        );
        part("tests", "Testing your mod", &body)
    }

    fn console(&self) -> String {
        let body = format!(
            "<p>This plays some ticks, and then runs each line that you type as your mod:</p>\n{}\
             <p>It prints each line's value or its error, and the game stays as the line leaves it. <code>/play</code> plays more ticks. \
             Tab completes a name, \
             and Ctrl-D ends the console. In a script, {} gives the same text for a value.</p>\n{}",
            self.try_it(&format!("run --ticks 60 --console {MOD_NAME}")),
            link("lua.inspect", "inspect"),
            typed("at the console", CONSOLE_LINES),
        );
        part("console", "Looking into a running game: the console", &body)
    }

    fn profile(&self) -> String {
        let body = format!(
            "<p>This lists each handler and timer with its mod, file and line, the costliest first:</p>\n{}\
             <p>Work is counted alike on every machine, in units of about one Lua instruction. A handler that does too \
             much of it in one call is stopped.</p>",
            self.try_it("run --ticks 600 --profile"),
        );
        part("profile", "Finding what is slow: the profile", &body)
    }

    fn migrations(&self) -> String {
        let renaming = self.first_prototype(MOD_NAME, "").map(|prototype| {
            let [kind, old, new] =
                [&kind_title(&self.kinds[prototype.kind]), "my-mod-old-name", &prototype.name]
                    .map(json_string);
            example(
                "guide.renaming",
                "migrations/0.2.0.json",
                &escaped(&format!("{{ {kind}: [[{old}, {new}]] }}")),
            )
        });
        let [saving, loading] = [
            (
                "Before you change a version that players have, make a save with it:",
                "run --ticks 60 --save old.save",
            ),
            ("Then see that the new version goes on from the old save:", "run --load old.save --ticks 60"),
        ]
        .map(|(text, arguments)| {
            self.game.has_run_command.then(|| format!("<p>{text}</p>\n{}", self.try_it(arguments)))
        })
        .map(Option::unwrap_or_default);
        let body = format!(
            "{saving}<p>When a new version of your mod no longer fits the players' saves, add a file to <code>migrations/</code>. \
             Each runs once for a save. A JSON file renames prototypes, with the old and the new name of each:</p>\n{}\
             <p>A script mends your <code>storage</code>:</p>\n{}{loading}",
            renaming.unwrap_or_default(),
            example("guide.mending", "migrations/0.2.0.lua", &escaped(MENDING)),
        );
        part("migrations", "Saves and migrations", &body)
    }
}

fn timers() -> String {
    let body = format!(
        "<p>{} calls a function once after some ticks, and {} again and again. Both give a handle, and a save keeps \
         them.</p>\n{}<p>A function that you write inside a handler works too, but after any edit of that file, \
         a save that holds such a timer is refused. One with a name at the top of the file outlasts edits, so use that in a \
         mod that you will update, and pass it its data as arguments.</p>",
        link("script.script.after", "script.after"),
        link("script.script.every", "script.every"),
        example("guide.timers", "control.lua", &escaped(TIMERS)),
    );
    part("timers", "Acting later: timers", &body)
}

fn own_events() -> String {
    let body = format!(
        "<p>{} sends an event of your own, which any mod can handle. To offer functions that give results, use {}.</p>\n{}",
        link("script.script.raise", "script.raise"),
        link("script.remote.add_interface", "remote.add_interface"),
        example("guide.raise", "control.lua", &escaped(OWN_EVENT)),
    );
    part("raise", "Talking to other mods", &body)
}
