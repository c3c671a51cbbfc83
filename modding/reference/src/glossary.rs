//! The entries for the globals that anno gives scripts. They are read from the editor's definitions, so the two agree.

use crate::html::boxed;
use crate::owner::Owner;
use crate::site::Site;

/// The name that a line of definitions declares, and how a script uses it.
fn declared(line: &str, overload: Option<&str>) -> Option<(String, String)> {
    let (name, parameters) = match line.strip_prefix("function ") {
        Some(function) => function.strip_suffix(") end")?.split_once('(')?,
        None => match (line.split_once(" = ")?.0, overload) {
            (name, Some(overload)) => (name, overload.strip_suffix(')')?),
            (name, None) => return Some((name.into(), name.into())),
        },
    };
    // A numbered parameter is there only to give one of the `...` a type.
    let parameters = parameters.split(", ").filter_map(|typed| typed.split(':').next());
    let parameters: Vec<_> =
        parameters.filter(|name| !name.ends_with(|c: char| c.is_ascii_digit())).collect();
    Some((name.into(), format!("{name}({})", parameters.join(", "))))
}

impl Site<'_> {
    /// An entry on `page` for each function and global of `definitions` that has a description.
    pub(crate) fn glossary(&self, page: &str, definitions: &str) -> String {
        let (mut entries, mut description, mut overload) = (String::new(), String::new(), None);
        for line in definitions.lines() {
            if let Some(text) = line.strip_prefix("--- ") {
                description += &format!("{text}\n");
            } else if line.starts_with("---@") {
                overload = line.strip_prefix("---@overload fun(").or(overload);
            } else {
                let (description, overload) = (std::mem::take(&mut description), overload.take());
                if let Some((name, usage)) = declared(line, overload).filter(|_| !description.is_empty()) {
                    let owner = Owner { id: format!("{page}.{}", name.replace(':', ".")), title: name };
                    entries += &owner.row(&usage, "", "", &self.prose(&description));
                }
            }
        }
        boxed("fields", &entries)
    }
}
