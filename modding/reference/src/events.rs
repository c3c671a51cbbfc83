//! The page of the game's events.

use anno_core::outline::{Entry, Syntax};
use anno_core::shape::Variant;
use anno_lua::__private::{index, quoted};

use crate::html::{article, badge, boxed, escaped, example, link};
use crate::owner::Owner;
use crate::site::Site;

fn is_writable(entry: &Entry) -> bool {
    entry.field.as_ref().is_some_and(|field| field.is_writable())
}

impl<'a> Site<'a> {
    /// The fields of the table that a handler gets, unless it gets some other value.
    pub(crate) fn event_fields(&self, payload: &'a Syntax) -> Option<&'a [Entry]> {
        match self.outline.resolve(payload) {
            Syntax::Table(table) if table.by_key => Some(&table.entries),
            _ => None,
        }
    }

    pub(crate) fn events_page(&self) -> String {
        let mut fields =
            self.play.events.iter().filter_map(|(_, payload)| self.event_fields(payload)).flatten();
        let changing = " Assign to a field that is marked <em>writable</em> to change what the game does. The next \
                        handler gets your value, and a wrong one is your mod's error.";
        let body = format!(
            "<p>{} adds a handler. Handlers run in the mods' load order, and each gets the event's fields. A {} can name \
             any of those.{}</p>\n{}",
            link("script.script.on_event", "script.on_event"),
            link("guide.filters", "filter"),
            if fields.any(is_writable) { changing } else { "" },
            self.play
                .events
                .iter()
                .map(|(variant, payload)| self.event(variant, payload))
                .collect::<String>(),
        );
        article("events", "Events", "during play", &body)
    }

    fn event(&self, variant: &Variant, payload: &'a Syntax) -> String {
        let name = quoted(variant.name());
        let owner = Owner::event(variant);
        let field = |entry: &Entry| {
            let marks = [
                (matches!(entry.syntax, Syntax::Nullable(_)), "may be nil"),
                (is_writable(entry), "writable"),
            ];
            let badges: String =
                marks.iter().filter(|(holds, _)| *holds).map(|(_, text)| badge(text)).collect();
            let limits = is_writable(entry).then(|| self.remarks(&entry.syntax, entry.syntax.remarks(None)));
            let key = entry.names.written;
            owner.inner(key).row(
                key,
                &self.given(&entry.syntax),
                &badges,
                &(self.prose(entry.docs()) + &limits.unwrap_or_default()),
            )
        };
        let (fields, printed) = match self.event_fields(payload) {
            Some(entries) => (
                boxed("fields", &entries.iter().map(field).collect::<String>()),
                entries.iter().map(|entry| format!(", event{}", index(entry.names.written))).collect(),
            ),
            None => (
                format!("<p>The handler gets: <span class=\"type\">{}</span></p>", self.given(payload)),
                ", event".to_owned(),
            ),
        };
        let handler = format!("script.on_event({name}, function(event)\n  print({name}{printed})\nend)");
        format!(
            "{}<h3>{}<span class=\"type\">{}</span></h3>{}{fields}{}</div>\n",
            owner.open("variant"),
            link(&owner.id, &name),
            if variant.is_tick() {
                format!("the tick that {} count", link("guide.timers", "timers"))
            } else {
                String::new()
            },
            self.prose(variant.docs()),
            example(&owner.id, "control.lua", &escaped(&handler)),
        )
    }

    /// Of several spellings, a script is given the first.
    pub(crate) fn given(&self, syntax: &Syntax) -> String {
        match syntax {
            Syntax::Either(ways) if let Some(first) = ways.first() => self.phrase(first),
            _ => self.phrase(syntax),
        }
    }
}
