//! All the blocks of a game's API, merged by where scripts find them.

use alloc::{format, string::String, vec, vec::Vec};

use super::Api;
use super::block::{Block, Owner};
use super::function::{Function, ValueType};
use crate::erased::type_name;
use crate::shape::{Kind, Layout, Shape};

/// All that a game gives its scripts: tables of functions, and the methods and properties of its types.
///
/// ```
/// use anno::api::{Interface, Owner};
///
/// struct Game {
///     levels: Vec<u8>,
/// }
///
/// #[derive(anno::Reflect, Clone)]
/// #[anno(object)]
/// struct Tower(usize);
///
/// #[anno::api(include(Tower))]
/// impl Game {}
///
/// #[anno::api(game = Game)]
/// impl Tower {
///     #[anno(get)]
///     fn level(&self, game: &Game) -> Option<u8> {
///         game.levels.get(self.0).copied()
///     }
/// }
///
/// let interface = Interface::of::<Game>();
/// let [game, tower] = interface.groups() else { panic!() };
/// assert_eq!((game.owner(), tower.name("game")), (Owner::Table(""), "Tower".into()));
/// assert!(tower.properties()[0].setter().is_none());
/// ```
#[derive(Clone, Debug)]
pub struct Interface {
    groups: Vec<Group>,
}

/// The functions and properties of one table or type.
#[derive(Clone, Debug)]
pub struct Group {
    owner: Owner,
    docs: String,
    functions: Vec<&'static Function>,
    properties: Vec<Property>,
}

/// A value that scripts read like a field, and that the game computes.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    getter: &'static Function,
    setter: Option<&'static Function>,
}

impl Interface {
    /// The main block of `G`, and all that it includes.
    pub fn of<G: Api>() -> Self {
        let mut interface = Self { groups: Vec::new() };
        interface.add(G::__BLOCK);
        interface
    }

    /// One for each table and each type that has methods, in the order of their first blocks. The game's own table is
    /// the first, and any other comes after the table that holds it.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Each object type that has a group, or that a parameter or a result can hold.
    pub fn object_types(&self) -> Vec<&'static Shape> {
        let mut shapes = Vec::new();
        for group in &self.groups {
            if let Owner::Object(shape) | Owner::View(shape) = group.owner {
                shapes.push(shape);
            }
            for function in group.all_functions() {
                let types =
                    function.parameters().iter().map(|each| each.value_type()).chain(function.results());
                shapes.extend(
                    types.filter_map(
                        |each| {
                            if let ValueType::Reflected(it) = each { Some(it) } else { None }
                        },
                    ),
                );
            }
        }
        let mut seen = hashbrown::HashSet::new();
        shapes.retain(|shape| seen.insert(shape.id()));
        seen.clear();
        shapes
            .into_iter()
            .flat_map(Shape::reachable)
            .filter(|it| it.is_object() && seen.insert(it.id()))
            .collect()
    }

    /// Says why scripts could not reach one of the functions or properties. `root` names the game's table.
    #[doc(hidden)]
    pub fn __check(&self, root: &str) -> Result<(), String> {
        let mut owners = hashbrown::HashSet::new();
        for group in &self.groups {
            let (owner, mut taken) = (group.name(root), hashbrown::HashSet::new());
            // A save finds a method that a script has kept by the name of its type.
            if !owners.insert(owner.clone()) {
                return Err(format!(
                    "two types that have methods or properties are named `{owner}`; rename one"
                ));
            }
            let tables = self.groups.iter().filter_map(|other| match (group.owner, other.owner) {
                (Owner::Table(path), Owner::Table(inner)) => {
                    outer_table(inner).filter(|it| it.0 == path).map(|it| it.1)
                }
                _ => None,
            });
            taken.extend(tables);
            if let Owner::View(shape) = group.owner {
                let fields = viewed_fields(shape).ok_or_else(|| {
                    format!("scripts get no view of a `{owner}` that could have methods; mark the type `#[anno(object)]`")
                })?;
                taken.extend(fields);
            }
            if let Some(name) = group.names().find(|name| !taken.insert(name)) {
                return Err(format!("`{owner}` has two things that are named `{name}`; rename one"));
            }
        }
        Ok(())
    }

    fn add(&mut self, block: &Block) {
        let group = self.group_of((block.owner)());
        if !group.docs.is_empty() && !block.docs.is_empty() {
            group.docs.push_str("\n\n");
        }
        group.docs.push_str(block.docs);
        group.functions.extend(block.functions);
        let setter_of =
            |getter: &Function| block.setters.iter().find(|setter| setter.name() == getter.name());
        group
            .properties
            .extend(block.getters.iter().map(|getter| Property { getter, setter: setter_of(getter) }));
        block.includes.iter().for_each(|included| self.add(included));
    }

    fn group_of(&mut self, owner: Owner) -> &mut Group {
        let known = self.groups.iter().position(|group| group.owner == owner);
        let index = known.unwrap_or_else(|| {
            if let Owner::Table(path) = owner
                && let Some((outer, _)) = outer_table(path)
            {
                self.group_of(Owner::Table(outer));
            }
            self.groups.push(Group {
                owner,
                docs: String::new(),
                functions: Vec::new(),
                properties: Vec::new(),
            });
            self.groups.len() - 1
        });
        &mut self.groups[index]
    }
}

/// The path of the table that holds the one at `path`, and its key there.
pub fn outer_table(path: &str) -> Option<(&str, &str)> {
    (!path.is_empty()).then(|| path.rsplit_once('.').unwrap_or(("", path)))
}

/// A struct's type, and then those that it wraps or flattens, in the order in which their members are looked for.
pub fn lineage(shape: &'static Shape) -> Vec<&'static Shape> {
    let Some(fields) = shape.fields() else { return vec![shape] };
    let inner = fields
        .declared()
        .iter()
        .filter(|field| fields.layout() == Layout::Newtype || field.flattened().is_some());
    [shape].into_iter().chain(inner.flat_map(|field| lineage(field.shape()))).collect()
}

/// The keys that a view of this type has. `None` if scripts get a scalar, or a map in which any name is a key.
pub fn viewed_fields(shape: &Shape) -> Option<Vec<&'static str>> {
    match shape.kind() {
        Kind::Struct(fields) if fields.layout() == Layout::Newtype => viewed_fields(fields.wrapped()?),
        Kind::Struct(fields) => Some(fields.flat().iter().map(|field| field.key()).collect()),
        Kind::Enum(choices) => {
            let keys = choices
                .variants()
                .iter()
                .flat_map(|variant| variant.fields().flat())
                .map(|field| field.key());
            let has_tables = choices.tag().is_some()
                || choices.variants().iter().any(|it| it.fields().layout() != Layout::Unit);
            has_tables.then(|| keys.chain(choices.tag()).collect())
        }
        Kind::List(_) => Some(vec![]),
        _ => None,
    }
}

impl Group {
    /// Where scripts find these.
    pub fn owner(&self) -> Owner {
        self.owner
    }

    /// What messages call the owner: `game.map`, `Tower` or `Entity`. `root` is the name of the game's table.
    pub fn name(&self, root: &str) -> String {
        match self.owner {
            Owner::Table("") => root.into(),
            Owner::Table(path) => format!("{root}.{path}"),
            Owner::Object(shape) | Owner::View(shape) => type_name(shape),
            Owner::Entity => "Entity".into(),
        }
    }

    /// The doc comments of its blocks, each as paragraphs of its own.
    pub fn docs(&self) -> &str {
        &self.docs
    }

    /// A table's functions, or a type's methods, which scripts call with a colon.
    pub fn functions(&self) -> &[&'static Function] {
        &self.functions
    }

    /// The properties.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// The name of each function and each property.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.functions
            .iter()
            .map(|function| function.name())
            .chain(self.properties.iter().map(Property::name))
    }

    /// The functions, and each property's getter and setter.
    pub fn all_functions(&self) -> impl Iterator<Item = &'static Function> {
        let accessors = self.properties.iter().flat_map(|property| [Some(property.getter), property.setter]);
        self.functions.iter().copied().chain(accessors.flatten())
    }
}

impl Property {
    /// The name that scripts use.
    pub fn name(&self) -> &'static str {
        self.getter.name()
    }

    /// The function that reads it, which has its doc comment. Its [result](Function::result) is the property's type. A
    /// `Ref` there gives scripts the prototype, as one in a view does.
    pub fn getter(&self) -> &'static Function {
        self.getter
    }

    /// The function that assigns it, unless it is read-only. Its one parameter is the new value.
    pub fn setter(&self) -> Option<&'static Function> {
        self.setter
    }
}
