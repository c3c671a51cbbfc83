//! The pages on what scripts find: Lua's library, `script`, `world` and `test`.

use crate::html::{article, link, section};
use crate::site::Site;

impl Site<'_> {
    pub(crate) fn script_pages(&self) -> String {
        let lua = format!(include_str!("lua.html"), self.glossary("lua", self.globals.library));
        let mut pages = article("lua", "Lua", "in every script", &lua);
        if self.play.has_control_scripts() {
            let script = format!(
                "<p>What a {} finds, beside {} and {}. Each mod has globals of its own.</p>\n{}",
                link("guide.control", "control.lua"),
                link("game", "game"),
                link("lua", "what every script has"),
                self.glossary("script", self.globals.control),
            );
            pages += &article("script", "Control scripts", "during play", &script);
            pages += &self.events_page();
            pages += &self.group_pages();
            pages += &self.client_page();
        }
        if let Some(components) = &self.play.components {
            let body = format!(
                "<p>The game's entities. Each component that {} lists is a field of an entity, which a script can read and \
                 change. It shows the entity as it is now, so to keep an old value, call it for a copy: \
                 <code>local before = entity.position()</code>.{}</p>\n{}",
                self.phrase(components),
                self.entity_link()
                    .map(|link| format!(" An {link} also has methods and properties."))
                    .unwrap_or_default(),
                self.glossary("world", self.globals.world),
            );
            pages += &article("world", "world", "entities and components", &body);
        }
        if self.game.has_run_command {
            let body = format!(
                "<p>What the files in a mod's folder <code>tests</code> find, beside all that its {} has. {} has an \
                 example.</p>\n{}",
                link("script", "control script"),
                link("guide.tests", "The guide"),
                self.glossary("tests", self.globals.tests),
            );
            pages += &article("tests", "Tests", "of a mod", &body);
        }
        pages
    }

    fn client_page(&self) -> String {
        let mut finds = vec![
            format!("{}, to handle the game's events and the mods'", link("script", "script")),
            format!(
                "{} and the methods of its objects, without all that would change the game",
                link("game", "game")
            ),
            format!(
                "{} and {}",
                link("script.prototypes", "prototypes"),
                link("lua", "what every script has")
            ),
        ];
        finds.extend(self.play.components.is_some().then(|| format!("{}, to read", link("world", "world"))));
        finds.extend(self.game.settings.is_some().then(|| {
            format!(
                "the {}, with this player's own, whose <code>setting_type</code> is \
                 <code>\"runtime-per-user\"</code>, in <code>settings.player</code>",
                link("settings", "settings")
            )
        }));
        let items: String = finds.iter().map(|item| format!("<li>{item}</li>")).collect();
        let body = format!(include_str!("client.html"), items)
            + &section("Only for client scripts", &self.client_functions());
        article("client", "Client scripts", "during play", &body)
    }
}
