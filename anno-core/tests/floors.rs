//! The modules of this crate stand on floors, and imports point down.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};

use proc_macro2::{TokenStream, TokenTree};

/// From the bottom up. A module may use those on earlier lines, and those on its own.
const FLOORS: &[&[&str]] = &[
    // Paths and reports.
    &["words"],
    &["suggest"],
    &["path"],
    &["report"],
    // Shapes, and the plain data that they hold.
    &["context"],
    &["int"],
    &["annotation"],
    &["free_form"],
    &["shape"],
    &["log"],
    &["names"],
    &["any_entity", "any_ref"],
    // The traits, whose methods name each other.
    &["reflect", "visit", "erased"],
    &["order"],
    &["key_text"],
    // Linking, writing, reading and editing.
    &["link"],
    &["options"],
    &["write"],
    &["read"],
    &["stand_in"],
    &["value"],
    &["edit"],
    &["diff"],
    &["dynamic"],
    &["api"],
    // What the derive calls, the types that are reflected here, and the outline for tools.
    &["__private"],
    &["impls"],
    &["units"],
    &["outline"],
];

/// What the `Reflect` trait forces to point up.
const FORCED: &[(&str, &str)] = &[
    // `Reflect::SHAPE` holds functions that make a field's default.
    ("shape", "erased::Dynamic"),
    ("shape", "erased::Part"),
    // A type reads itself, so the traits name what it reads from and into.
    ("reflect", "read::Build"),
    ("reflect", "read::Driver"),
    ("reflect", "read::FromToken"),
    ("reflect", "read::Reader"),
    ("reflect", "read::Room"),
    ("reflect", "read::Site"),
    ("reflect", "read::Slot"),
    ("reflect", "read::packed"),
    ("erased", "read::packed"),
    ("erased", "read::ListBuilder"),
    ("erased", "read::Reader"),
    ("erased", "read::Token"),
];

/// The paths that the tokens spell, one for each leaf of a `use` tree. It stops where the path ends.
fn paths(tokens: &[TokenTree]) -> Vec<String> {
    match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..]
            if (a.as_char(), b.as_char()) == (':', ':') =>
        {
            paths(rest).into_iter().map(|tail| format!("{name}::{tail}")).collect()
        }
        [TokenTree::Ident(name), ..] => vec![name.to_string()],
        [TokenTree::Group(group), ..] => Vec::from_iter(group.stream())
            .split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','))
            .filter(|branch| !branch.is_empty())
            .flat_map(paths)
            .collect(),
        _ => vec![String::new()],
    }
}

/// Every path that begins with the word `start`, at any depth.
fn paths_after(start: &str, stream: TokenStream) -> Vec<String> {
    let tokens = Vec::from_iter(stream);
    let each = tokens.iter().enumerate().flat_map(|(index, token)| match token {
        TokenTree::Group(group) => paths_after(start, group.stream()),
        TokenTree::Ident(word) if word == start => paths(&tokens[index + usize::from(start == "use")..]),
        _ => Vec::new(),
    });
    each.collect()
}

fn tokens(file: &Path) -> TokenStream {
    fs::read_to_string(file).unwrap().parse().unwrap()
}

/// What a file or folder takes from the crate's root, `depth` levels below it.
fn imports(path: &Path, depth: usize) -> Vec<String> {
    if path.is_dir() {
        let files = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return files
            .flat_map(|file| imports(&file, depth + usize::from(!file.ends_with("mod.rs"))))
            .collect();
    }
    let by_super = "super::".repeat(depth);
    let all = [paths_after("crate", tokens(path)), paths_after("super", tokens(path))].concat();
    let from_root =
        all.iter().filter_map(|path| path.strip_prefix("crate::").or(path.strip_prefix(&by_super)));
    from_root.map(String::from).collect()
}

#[test]
fn imports_point_down() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let floor = |module: &str| FLOORS.iter().position(|floor| floor.contains(&module));
    let exported = paths_after("use", tokens(&source.join("lib.rs")));
    let homes: BTreeMap<&str, &str> =
        exported.iter().filter_map(|path| Some((path.rsplit_once("::")?.1, &**path))).collect();

    let mut upward = BTreeSet::new();
    for entry in fs::read_dir(&source).unwrap() {
        let path = entry.unwrap().path();
        let module = match path.file_stem().unwrap().to_str().unwrap() {
            "lib" => continue,
            "macro_support" => "__private",
            module => module,
        };
        let own = floor(module).unwrap_or_else(|| panic!("give the module `{module}` a floor"));
        for import in imports(&path, 1) {
            let first = import.split("::").next().unwrap();
            let import = if floor(first).is_some() { &import } else { homes[first] };
            let steps: Vec<&str> = import.split("::").take(2).collect();
            if floor(steps[0]).unwrap() > own {
                upward.insert((module.to_owned(), steps.join("::")));
            }
        }
    }
    let forced = FORCED.iter().map(|&(module, import)| (module.into(), import.into())).collect();
    assert_eq!(upward, forced, "the imports that point up, and those that may");
}
