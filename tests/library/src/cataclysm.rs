//! Cataclysm: Dark Days Ahead's monsters, behaviours and materials, with every key declared.
#![allow(missing_docs, reason = "the fields are named after the game's keys")]

mod attack;
mod material;
mod monster;
mod quantity;

use std::path::{Path, PathBuf};
use std::{error::Error, fs, io};

use anno::{Prototypes, Ref, Reflect};

pub use self::{attack::*, material::*, monster::*, quantity::*};

/// The JSON files in `corpus/cataclysm`, in name order. Each is a list of [`Object`]s.
pub fn files(corpus: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = vec![corpus.join("cataclysm/materials.json")];
    for entry in fs::read_dir(corpus.join("cataclysm/monsters"))? {
        files.push(entry?.path());
    }
    files.sort();
    Ok(files)
}

/// Reads and links the files in `corpus/cataclysm`.
pub fn load(corpus: &Path) -> Result<Data, Box<dyn Error>> {
    let mut data = Data::default();
    for file in files(corpus)? {
        let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", file.display());
        let objects: Vec<Object> = anno::json::from_slice(&fs::read(&file)?).map_err(|e| in_file(&e))?;
        for object in objects {
            data.add(object).map_err(|e| in_file(&e))?;
        }
    }
    anno::link(&mut data)?;
    Ok(data)
}

/// All of the game's prototypes.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub monster: Prototypes<Monster>,
    pub behavior: Prototypes<Behavior>,
    pub material: Prototypes<Material>,
}

impl Data {
    fn add(&mut self, object: Object) -> Result<(), String> {
        fn add<T: Reflect>(kind: &mut Prototypes<T>, name: String, prototype: T) -> Result<(), String> {
            kind.insert(&*name, prototype).map_or(Ok(()), |_| Err(format!("{name:?} is defined twice")))
        }
        match object {
            Object::Monster(monster) => {
                let name = monster.id.clone().or_else(|| monster.r#abstract.clone());
                add(&mut self.monster, name.ok_or("a monster has no name")?, *monster)
            }
            Object::Behavior(behavior) => add(&mut self.behavior, behavior.id.clone(), behavior),
            Object::Material(material) => add(&mut self.material, material.id.clone(), *material),
        }
    }
}

/// One entry of a data file.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[anno(tag = "type", rename_all = "lowercase")]
pub enum Object {
    #[anno(rename = "MONSTER")]
    Monster(Box<Monster>),
    Behavior(Behavior),
    Material(Box<Material>),
}

/// A node of a monster's behaviour tree.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Behavior {
    #[anno(name, required)]
    pub id: String,
    pub strategy: Option<String>,
    pub children: Vec<Ref<Behavior>>,
    pub conditions: Vec<Condition>,
    pub goal: Option<String>,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
pub struct Condition {
    #[anno(required)]
    pub predicate: String,
    pub argument: Option<String>,
}
