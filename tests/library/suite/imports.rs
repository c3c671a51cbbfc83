//! Imports point down inside each crate: no modules at its top level import each other in a circle.
//!
//! An item that `lib.rs` re-exports counts as its own module's. One that `lib.rs` defines is open to every module.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

/// The imports that point up and must, each as a crate's folder, the module that imports, and what it imports.
const EXCEPTIONS: &[(&str, &str, &str)] = &[
    // `Reflect::SHAPE` holds functions that make a field's default.
    ("anno-core", "shape", "erased"),
    // The traits' methods name each other.
    ("anno-core", "reflect", "visit"),
    ("anno-core", "reflect", "erased"),
    ("anno-core", "erased", "visit"),
    // A type reads itself, so the traits name what it reads from and into.
    ("anno-core", "reflect", "read"),
    ("anno-core", "erased", "read"),
];

/// For each module, the modules that it imports.
type Graph = BTreeMap<String, BTreeSet<String>>;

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
        let deeper = |file: &PathBuf| imports(file, depth + usize::from(!file.ends_with("mod.rs")));
        return entries(path).iter().flat_map(deeper).collect();
    } else if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let by_super = "super::".repeat(depth);
    let all = [paths_after("crate", tokens(path)), paths_after("super", tokens(path))].concat();
    let from_root =
        all.iter().filter_map(|path| path.strip_prefix("crate::").or(path.strip_prefix(&by_super)));
    from_root.map(String::from).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn graph(source: &Path) -> Graph {
    let first = |path: &str| path.split("::").next().unwrap().to_owned();
    let mut taken = BTreeMap::<String, Vec<String>>::new();
    for path in entries(source) {
        let module = match path.file_stem().unwrap().to_str().unwrap() {
            "lib" => continue,
            "macro_support" => "__private",
            module => module,
        };
        taken.entry(module.into()).or_default().extend(imports(&path, 1));
    }
    let used = paths_after("use", tokens(&source.join("lib.rs")));
    let module_of = |path: &String| {
        let name = first(path);
        let exported = || used.iter().find(|path| path.rsplit("::").next() == Some(&name));
        let home = || Some(first(exported()?.trim_start_matches("crate::").trim_start_matches("self::")));
        [Some(name.clone()), home()].into_iter().flatten().find(|module| taken.contains_key(module))
    };
    let edges = |(module, paths): (&String, &Vec<String>)| {
        (module.clone(), paths.iter().filter_map(module_of).filter(|other| other != module).collect())
    };
    taken.iter().map(edges).collect()
}

/// The shortest way of imports from `start` back to it.
fn circle<'a>(graph: &'a Graph, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut ways, mut met) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        for next in graph[way[way.len() - 1]].iter().filter(|next| met.insert(*next)) {
            let longer = [&way[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            ways.push_back(longer);
        }
    }
    None
}

#[test]
fn imports_point_down_in_every_crate() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = [".", "backends", "modding"].into_iter().flat_map(|room| entries(&workspace.join(room)));
    let crates: Vec<_> = folders.filter(|folder| folder.join("src/lib.rs").exists()).collect();
    assert!(crates.len() > 10, "{crates:?}");

    let mut faults = Vec::new();
    for folder in crates {
        let (name, mut graph) =
            (folder.file_name().unwrap().display().to_string(), graph(&folder.join("src")));
        for (_, module, import) in EXCEPTIONS.iter().filter(|(of, ..)| *of == name) {
            if !graph.get_mut(*module).is_some_and(|imports| imports.remove(*import)) {
                faults.push(format!("{name}: `{module}` does not import `{import}`, so drop that exception"));
            }
        }
        let circles = graph.keys().filter_map(|module| circle(&graph, module));
        faults.extend(circles.map(|circle| format!("{name}: {}", circle.join(" -> "))));
    }
    assert!(faults.is_empty(), "these modules import each other:\n{}", faults.join("\n"));
}
