//! The game's own API: the pages of `game` and the tables in it, and the methods and properties of types.

use anno_core::__private::outline::{FunctionOutline, GroupOutline, Passed, PropertyOutline};
use anno_core::api::{self, Function, Parameter};
use anno_core::outline::Syntax;
use anno_lua::__private::{index, is_identifier};

use crate::html::{anchor, article, badge, boxed, escaped, link, remarks, section};
use crate::owner::Owner;
use crate::site::Site;
use crate::types::{OPTIONAL, REQUIRED};

const ENTITY_PAGE: &str = "entity";

fn failure_remark(function: &Function) -> Vec<String> {
    Vec::from_iter(function.can_fail().then(|| "It can raise an error, which pcall catches.".into()))
}

fn index_of(places: &[Owner]) -> String {
    boxed("index", &places.iter().map(|place| link(&place.id, &place.title)).collect::<String>())
}

/// Whether a value of the type at `index` stands in `syntax`, outside any other named type.
fn mentions(syntax: &Syntax, index: usize) -> bool {
    matches!(syntax, Syntax::Named(it) if *it == index)
        || syntax.parts().into_iter().any(|part| mentions(part, index))
}

impl Site<'_> {
    /// The type on whose page a group stands.
    fn type_of_group(&self, group: &GroupOutline) -> Option<usize> {
        match group.owner {
            api::Owner::Object(shape) | api::Owner::View(shape) => self.outline.index_of(shape),
            _ => None,
        }
    }

    /// Where a group's entries stand.
    fn place_of_group(&self, group: &GroupOutline) -> Owner {
        let page = |id: String| Owner { id, title: group.name.clone() };
        match (group.owner, self.type_of_group(group)) {
            (_, Some(index)) => self.page_of(index).during_play(),
            (api::Owner::Table(_), _) => {
                page(group.name.split('.').map(anchor).collect::<Vec<_>>().join("."))
            }
            (api::Owner::Entity, _) => Owner { id: ENTITY_PAGE.into(), title: ENTITY_PAGE.into() },
            _ => page(format!("view.{}", anchor(&group.name))),
        }
    }

    /// The entry of one of a group's functions. A method has a colon in its title, as in a script.
    fn place_of_function(&self, group: &GroupOutline, function: &Function) -> Owner {
        let holder = self.place_of_group(group);
        let mut entry = holder.inner(function.name());
        entry.title = match group.owner {
            _ if !is_identifier(function.name()) => holder.title + &index(function.name()),
            api::Owner::Table(_) => entry.title,
            _ => format!("{}:{}", holder.title, function.name()),
        };
        entry
    }

    /// The groups that have a page to themselves, and that page.
    pub(crate) fn groups_with_pages(&self) -> impl Iterator<Item = (&GroupOutline, Owner)> {
        let groups = self.play.groups.iter().filter(|group| self.type_of_group(group).is_none());
        groups.map(|group| (group, self.place_of_group(group)))
    }

    /// A link to the methods and properties of entities, if they have any.
    pub(crate) fn entity_link(&self) -> Option<String> {
        self.play
            .groups
            .iter()
            .any(|group| group.owner == api::Owner::Entity)
            .then(|| link(ENTITY_PAGE, "entity"))
    }

    /// Links to the functions and properties that are marked `client`.
    pub(crate) fn client_functions(&self) -> String {
        let mut places = Vec::new();
        for group in &self.play.groups {
            let properties = group.properties.iter().filter(|it| it.getter.is_client());
            places.extend(properties.map(|it| self.place_of_group(group).inner(it.getter.name())));
            let functions = group.functions.iter().filter(|it| it.function.is_client());
            places.extend(functions.map(|it| self.place_of_function(group, it.function)));
        }
        index_of(&places)
    }

    pub(crate) fn group_pages(&self) -> String {
        let page = |(group, page): (&GroupOutline, Owner)| {
            let prefix = format!("{}.", group.name);
            let is_inside =
                |inner: &GroupOutline| inner.name.strip_prefix(&prefix).is_some_and(|key| !key.contains('.'));
            let tables = self.groups_with_pages().filter(|(inner, _)| is_inside(inner));
            let tables: String = tables.map(|(_, inner)| link(&inner.id, &inner.title)).collect();
            let body = self.members(group) + &section("Tables", &boxed("index", &tables));
            article(&page.id, &page.title, "during play", &body)
        };
        self.groups_with_pages().map(page).collect()
    }

    /// The part of a type's page on what scripts can do with it during play.
    pub(crate) fn during_play(&self, index: usize) -> String {
        let (named, page) = (&self.outline.types()[index], self.page_of(index).during_play());
        let own = self.play.members_of(named).filter(|group| self.type_of_group(group) == Some(index));
        let parents = self.play.parents_with_members(self.outline, named);
        let parents: Vec<_> = parents.into_iter().map(|parent| self.type_link(parent)).collect();
        let is_played = self.play.has_control_scripts() || self.play.components.is_some();
        let intro = if named.shape.is_object() {
            "<p>Scripts get this object from the game, and cannot make one. They can compare it, use it as a key, and keep it \
             in <code>storage</code>.</p>\n"
                .into()
        } else if named.shape.is_vector() && is_played {
            let text = "<p>One that comes from the game has <code>+</code>, <code>-</code>, <code>*</code>, <code>/</code> and \
                        <code>//</code>. The other side may be a vector, a table of its numbers, or one number.</p>\n";
            section("During play", &format!("{text}{}", self.glossary(&page.id, self.globals.vector)))
        } else if let Some(unit) = named.unit() {
            let name = match unit {
                'W' => "watts",
                'J' => "joules",
                _ => "seconds",
            };
            let giving = if is_played {
                " During play, a script can also give that number in place of the text."
            } else {
                ""
            };
            let method = link(&format!("lua.string.{name}"), &format!("text:{name}()"));
            section("As a number", &format!("<p>{method} gives the {name}.{giving}</p>"))
        } else if own.is_some() {
            section(
                "During play",
                "<p>A control script finds these beside the fields, on a prototype or a component. A copy has none.</p>",
            )
        } else {
            String::new()
        };
        let inherited = (!parents.is_empty()).then(|| {
            format!("<p>During play, it has the methods and properties of {}.</p>\n", parents.join(", "))
        });
        let givers = if named.shape.is_object() { self.givers(index) } else { String::new() };
        [
            intro,
            own.map(|group| self.members(group)).unwrap_or_default(),
            inherited.unwrap_or_default(),
            givers,
        ]
        .concat()
    }

    /// Links to the functions, properties and events that give a value of the type at `index`.
    fn givers(&self, index: usize) -> String {
        let gives = |passed: &Passed| matches!(passed, Passed::Data(syntax) if mentions(syntax, index));
        let mut places = Vec::new();
        for group in &self.play.groups {
            let functions = group.functions.iter().filter(|it| it.results.iter().any(gives));
            places.extend(functions.map(|it| self.place_of_function(group, it.function)));
            let properties = group.properties.iter().filter(|it| gives(&it.value));
            places.extend(properties.map(|it| self.place_of_group(group).inner(it.getter.name())));
        }
        let events = self.play.events.iter().filter(|(_, payload)| mentions(payload, index));
        places.extend(events.map(|(variant, _)| Owner::event(variant)));
        section("Comes from", &index_of(&places))
    }

    fn members(&self, group: &GroupOutline) -> String {
        let holder = self.place_of_group(group);
        let properties: String = group.properties.iter().map(|it| self.property(&holder, it)).collect();
        let functions: String = group.functions.iter().map(|it| self.function(group, it)).collect();
        let advice = group
            .functions
            .iter()
            .any(|it| !it.parameters.is_empty())
            .then(|| "Give the arguments in order, or as one table that has them by name.".to_owned());
        let heading = if matches!(group.owner, api::Owner::Table(_)) { "Functions" } else { "Methods" };
        self.prose(&group.docs)
            + &section("Properties", &boxed("fields", &properties))
            + &section(heading, &(remarks(&Vec::from_iter(advice)) + &functions))
    }

    /// Which scripts can use a function, if not all can.
    fn script_badge(&self, function: &Function) -> String {
        match function {
            _ if function.is_client() => badge("only in client.lua"),
            _ if function.changes_game() => badge("not in client.lua"),
            _ => String::new(),
        }
    }

    fn result(&self, passed: &Passed) -> String {
        match passed {
            Passed::Data(Syntax::Nullable(inner)) => format!("{} or nil", self.given(inner)),
            Passed::Data(syntax) => self.given(syntax),
            Passed::Handle(name) => escaped(&name.to_lowercase()),
        }
    }

    fn property(
        &self,
        holder: &Owner,
        PropertyOutline { getter, value, setter }: &PropertyOutline,
    ) -> String {
        let prototype = |target| format!("{} prototype", self.family_phrase(target));
        let ty = match value {
            Passed::Data(Syntax::Ref(target)) => prototype(target),
            Passed::Data(Syntax::Nullable(inner)) if let Syntax::Ref(target) = **inner => {
                prototype(target) + " or nil"
            }
            _ => self.result(value),
        };
        let limits = match setter.as_ref().and_then(|setter| setter.parameters.first()) {
            Some((_, Passed::Data(syntax))) => self.remarks(syntax, syntax.remarks(None)),
            _ => String::new(),
        };
        let setter_docs = setter.as_ref().map(|setter| self.prose(setter.function.docs()));
        holder.inner(getter.name()).row(
            getter.name(),
            &ty,
            &(self.script_badge(getter) + &badge(if setter.is_some() { "writable" } else { "read-only" })),
            &[
                self.prose(getter.docs()),
                setter_docs.unwrap_or_default(),
                limits,
                remarks(&failure_remark(getter)),
            ]
            .concat(),
        )
    }

    fn function(
        &self,
        group: &GroupOutline,
        FunctionOutline { function, parameters, results }: &FunctionOutline,
    ) -> String {
        let owner = self.place_of_function(group, function);
        let row = |(parameter, passed): &(&Parameter, Passed)| {
            let (syntax, ty) = match passed {
                Passed::Data(syntax) => (syntax, self.phrase(syntax)),
                handle => (&Syntax::Any, self.result(handle)),
            };
            let badge = match parameter.default_value() {
                Some(default) => self.default_badge(syntax, &default),
                None => if parameter.is_required() { REQUIRED } else { OPTIONAL }.into(),
            };
            let details = self.prose(parameter.docs()) + &self.remarks(syntax, syntax.remarks(None));
            owner.inner(parameter.name()).row(parameter.name(), &ty, &badge, &details)
        };
        // A method with such a name cannot be called with a colon.
        let takes_self = !matches!(group.owner, api::Owner::Table(_)) && !is_identifier(function.name());
        let names = parameters.iter().map(|(parameter, _)| parameter.name());
        let names: Vec<_> = takes_self.then_some("self").into_iter().chain(names).collect();
        let results: Vec<_> = results.iter().map(|result| self.result(result)).collect();
        let lack = if function.may_lack_results() { "; or only nil" } else { "" };
        format!(
            "{}<h3>{}<span class=\"type\">{}</span><span class=\"badges\">{}</span></h3>{}{}{}</div>\n",
            owner.open("variant"),
            link(&owner.id, &format!("{}({})", owner.title, names.join(", "))),
            if results.is_empty() {
                String::new()
            } else {
                format!("returns {}{lack}", results.join(", then "))
            },
            self.script_badge(function),
            self.prose(function.docs()),
            remarks(&failure_remark(function)),
            boxed("fields", &parameters.iter().map(row).collect::<String>()),
        )
    }
}
