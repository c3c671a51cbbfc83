//! The page that takes a new modder from an empty folder to a mod that loads.

use anno_lua::__private::tables_on_the_way;

use crate::examples::place;
use crate::game::ContentFiles;
use crate::html::{article, code, escaped, example, link, typed};
use crate::sample::{Sample, Style};
use crate::site::Site;

pub(crate) const MOD_NAME: &str = "my-mod";

const TERMINAL: &str = "in a terminal";

const SETTING: &str = r#"data:extend({
  {
    type = "int-setting",
    name = "my-mod-amount",
    setting_type = "startup",
    default_value = 5,
    minimum_value = 1,
    maximum_value = 10,
  },
})"#;

pub(crate) fn part(id: &str, title: &str, body: &str) -> String {
    format!("<section id=\"guide.{id}\" data-title=\"{title}\"><h2>{title}</h2>\n{body}</section>\n")
}

fn codes<'a>(names: impl IntoIterator<Item = &'a String>, between: &str) -> String {
    names.into_iter().map(|name| code(name)).collect::<Vec<_>>().join(between)
}

impl Site<'_> {
    pub(crate) fn guide(&self) -> String {
        let mut parts = vec![self.getting_started(), self.adding(), self.changing(), self.load_order()];
        parts.extend(self.game.content.iter().map(|content| self.content_files(content)));
        parts.extend(self.game.settings.is_some().then(|| self.declaring_settings()));
        parts.extend(self.play.has_control_scripts().then(|| self.guide_to_play()));
        parts.push(self.finding_mistakes());
        article("guide", "Writing a mod", "guide", &parts.concat())
    }

    fn command(&self, arguments: &str) -> String {
        code(&format!("{} {arguments}", self.game.name))
    }

    /// A command of the game's for the modder to run on their mod.
    pub(crate) fn try_it(&self, arguments: &str) -> String {
        typed(TERMINAL, &format!("{} {arguments} --mods {MOD_NAME}", self.game.name))
    }

    fn getting_started(&self) -> String {
        let check = format!(
            "<p>This loads it, or says what is wrong and on which line:</p>\n{}<p>The examples below fit together, so you \
             can put each at the end of the file that it names, unless <code>new</code> has written it there.</p>",
            self.try_it("check")
        );
        let body = match self.game.own_description {
            Some(file) => format!(
                "<p>A mod is a folder or a zip file with scripts, and a {} that describes it.</p>",
                code(file)
            ),
            None => format!(
                "<p>A mod is a folder or a zip file with an <code>info.json</code> and scripts. This makes one, with the \
                 files that let an editor complete and check it:</p>\n{}<p>Or make a folder and put this into it:</p>\n{}",
                typed(TERMINAL, &format!("{} new {MOD_NAME}", self.game.name)),
                example("guide.start", "info.json", &escaped(&self.description(MOD_NAME))),
            ),
        };
        part("start", "Getting started: your first mod", &(body + &check))
    }

    fn adding(&self) -> String {
        let prototype = self.first_prototype(MOD_NAME, "");
        let root = tables_on_the_way(self.game.root).1;
        let script = prototype.as_ref().map(|it| self.examples.script(&[it], Style::Html));
        let body = format!(
            "<p>Everything in the game is a prototype: a table with a kind and a name. To add one, write it into {} under \
             both. Each {} has a page with its fields and an example.</p>\n{}\
             <p>A name with a hyphen or a space needs brackets and quotes, as in <code>[\"my-name\"]</code>. Begin your \
             names with your mod's, because a name that is there already is replaced. {} adds a list of prototypes \
             that each have their kind as <code>type</code>, and a <code>name</code>.</p>",
            code(&root),
            link("overview", "kind"),
            script.map(|script| example("guide.add", self.game.data_script(), &script)).unwrap_or_default(),
            code(&format!("{root}:extend")),
        );
        part("add", "Adding a prototype", &body)
    }

    fn changing(&self) -> String {
        let script = self
            .examples
            .copying()
            .map(|script| example("guide.change", self.game.data_script(), &escaped(script)));
        let some_place = self
            .first_prototype(MOD_NAME, "")
            .map(|it| place(self.game.root, &self.kinds[it.kind], &it.name));
        let removal = some_place.map(|place| format!(", as in {}", code(&format!("{place} = nil"))));
        let body = format!(
            "<p>Your script sees the prototypes of the mods before it, and can assign to their fields or copy them. It sees \
             them as they were written, so <strong>a field that is left at its default is <code>nil</code></strong>. \
             Defaults are filled in after the last script. Write <code>or</code> and the default when you read one.</p>\n{}\
             <p>Likewise, a field that takes a table or a list of them has whichever was written, and <code>ipairs</code> \
             finds nothing in a single table. Loop over <code>value[1] and value or {{ value }}</code>. A prototype's \
             page shows what your script finds.</p>\n\
             <p>To remove a prototype, set it to <code>nil</code>{}. Its page lists what refers to it, which you must \
             then change too.</p>",
            script.unwrap_or_default(),
            removal.unwrap_or_default(),
        );
        part("change", "Changing, copying or removing a prototype", &body)
    }

    fn load_order(&self) -> String {
        let bases: Vec<_> = self.game.base_mods().map(|base| &base.name).collect();
        let base = match bases.len() {
            0 => String::new(),
            1 => format!("The game's own prototypes come from its base mod, {}. ", codes(bases, "")),
            _ => format!("The game's own prototypes come from its base mods, {}. ", codes(bases, ", ")),
        };
        let later = match self.game.stages.last().filter(|last| *last != self.game.data_script()) {
            Some(last) => format!(
                " To reach the prototypes of every mod, change them in a later one, such as {}.",
                code(last)
            ),
            None => String::new(),
        };
        let body = format!(
            "<p>{base}Each mod loads after the mods that it depends on, and otherwise {}. Of two mods that write one \
             value, the later wins.</p>\n<p>Every mod's {} runs.{later}</p>\n{}",
            self.game.order,
            codes(self.game.stages, ", then every mod's "),
            include_str!("dependencies.html"),
        );
        part("order", "Load order and dependencies", &body)
    }

    fn content_files(&self, content: &ContentFiles<'_>) -> String {
        let file = self.first_prototype(MOD_NAME, "-2").zip(content.example_path.as_ref()).map(
            |(prototype, path)| {
                let keys = self.kinds[prototype.kind]
                    .path
                    .iter()
                    .map(|entry| entry.names.written)
                    .chain([&*prototype.name]);
                let whole = keys.rev().fold(prototype.sample.clone(), |inner, key| {
                    Sample::table(vec![(Some(key.into()), inner)])
                });
                example("guide.content", path, &escaped(&whole.text(Style::Json, 0)))
            },
        );
        let modifiers = " Then <code>relative</code> adds to its numbers, <code>proportional</code> multiplies them, \
                         <code>extend</code> appends to its lists and <code>delete</code> removes from them. Each \
                         takes an object of fields.";
        let body = format!(
            "<p>Prototypes that need no code can stand in JSON or TOML files that match {}. These load just before your \
             {}.</p>\n{}<p>A prototype with the key {} starts as a copy of the one that this names.{} One with {} set to \
             <code>true</code> is a template: a parent, and no prototype.</p>",
            codes(content.patterns, " or "),
            code(self.game.data_script()),
            file.unwrap_or_default(),
            code(content.parent_key),
            if content.has_modifiers { modifiers } else { "" },
            code(content.abstract_key),
        );
        part("content", "Content files and templates", &body)
    }

    fn declaring_settings(&self) -> String {
        let root = tables_on_the_way(self.game.root).1;
        let body = format!(
            "<p>To let players choose a value, declare a {}. Your <code>settings.lua</code> runs before any prototype is \
             added.</p>\n{}<p>Your other scripts read it as <code>settings.startup[\"my-mod-amount\"].value</code>. Try \
             another value with <code>--set my-mod-amount=7</code>. There are also <code>bool-setting</code>, \
             <code>double-setting</code>, <code>string-setting</code> and <code>color-setting</code>, and \
             <code>allowed_values</code> lists the only \
             choices. One of the type <code>\"runtime-global\"</code> is for control scripts, in \
             <code>settings.global</code>.</p>",
            link("settings", "setting"),
            example("guide.settings", "settings.lua", &escaped(&SETTING.replacen("data", &root, 1))),
        );
        part("settings", "Declaring a setting", &body)
    }

    fn finding_mistakes(&self) -> String {
        let rows = [
            ("check --watch --mods my-mod", "Checks the mod again each time that you save a file."),
            (
                "why KIND.NAME --mods my-mod",
                "Lists each write of a prototype or of a field, with its mod and line.",
            ),
            ("dump --mods my-mod", "Prints every prototype as JSON, with the defaults filled in."),
            (
                "types --out my-mod",
                "Writes the definitions for the Lua language server again, for your editor.",
            ),
        ];
        let playing = [
            ("run --check-sync --mods my-mod", "Names each variable that an update of the mods would reset."),
            (
                "run --load FILE --drop-gone --mods my-mod",
                "Loads a save that has been refused, and lists what that loses.",
            ),
        ];
        let rows = rows.into_iter().chain(playing.into_iter().filter(|_| self.game.has_run_command));
        let row =
            |(arguments, text)| format!("<tr><td>{}</td><td>{text}</td></tr>\n", self.command(arguments));
        part(
            "debugging",
            "Finding mistakes",
            &format!("<table>{}</table>", rows.map(row).collect::<String>()),
        )
    }
}
