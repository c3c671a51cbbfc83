//! The build script. It writes the types of a game as large as Factorio: 250 kinds, a thousand types, and parents
//! five deep. The types have few fields and long docs, which gives the tools as much text for less compiling.

use std::fmt::Write;

const KINDS: usize = 250;
const PARTS: usize = 750;
/// Each parent flattens the one before it, and has this many fields of its own.
const PARENTS: [(&str, usize); 5] =
    [("Prototype", 8), ("Entity", 40), ("Sturdy", 20), ("Owned", 8), ("Crafter", 20)];

/// A doc comment of 400 characters, with a link to another type.
fn docs(topic: &str, number: usize) -> String {
    let filler = "It is read once, while the game starts, and holds for as long as the game runs. ".repeat(4);
    format!(
        "#[doc = \"About {topic} {number}, as in [that part](prototype:Part{}). {filler}\"]",
        number % PARTS
    )
}

/// Each part is held by a kind or by an earlier part, so that all of them are reached.
fn part(code: &mut String, number: usize) -> std::fmt::Result {
    let inner = Some(number + KINDS)
        .filter(|inner| *inner < PARTS)
        .map_or("u8".into(), |inner| format!("Part{inner}"));
    let [a, b, c] = ["part", "first", "second"].map(|topic| docs(topic, number));
    write!(code, "{a} #[derive(Reflect)] ")?;
    match number % 5 {
        0 => writeln!(code, "#[anno(untagged)] enum Part{number} {{ {b} Plain(f32), {c} Inner({inner}) }}"),
        1 => writeln!(
            code,
            "#[anno(tag = \"type\")] enum Part{number} {{ {b} Off, On {{ {c} inner: Option<{inner}> }} }}"
        ),
        _ => writeln!(code, "struct Part{number} {{ {b} size: f64, {c} inner: Option<{inner}> }}"),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut code = String::new();
    for (level, (name, fields)) in PARENTS.into_iter().enumerate() {
        writeln!(code, "#[derive(Reflect)] #[anno(family)] struct {name} {{")?;
        match level {
            0 => writeln!(code, "#[anno(required)] order: String,")?,
            _ => writeln!(code, "#[anno(flatten)] parent: {},", PARENTS[level - 1].0)?,
        }
        for field in 0..fields {
            writeln!(code, "{} {}_{field}: f64,", docs(name, field), name.to_lowercase())?;
        }
        writeln!(code, "}}")?;
    }
    (0..PARTS).try_for_each(|number| part(&mut code, number))?;
    let mut root = String::new();
    for number in 0..KINDS {
        let [a, b, c, d] = ["kind", "time", "target", "look"].map(|topic| docs(topic, number));
        writeln!(
            code,
            "{a} #[derive(Reflect)] struct Kind{number} {{ #[anno(flatten)] parent: {}, {b} energy_required: f64, \
             {c} target: Option<Ref<Entity>>, {d} look: Option<Part{number}> }}",
            PARENTS[number % PARENTS.len()].0
        )?;
        writeln!(root, "#[anno(rename = \"kind-{number}\")] kind_{number}: Prototypes<Kind{number}>,")?;
    }
    writeln!(code, "#[derive(Reflect)] struct Data {{ {root} }}")?;
    println!("cargo::rerun-if-changed=large/generate.rs");
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("large.rs"), code)?)
}
