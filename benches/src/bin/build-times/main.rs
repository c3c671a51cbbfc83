//! Builds two programs on anno and on serde, and prints the CPU time and the size of each.
//!
//! Name `structs` or `schema` to build one program only, and `anno` or `serde` to build one side only.

mod package;
mod schema;
mod side;
mod structs;

use package::Package;
use side::Side;

/// One measurement: its name, its unit and its value.
type Figure = (&'static str, &'static str, f64);

/// 200 plain structs, built for debugging and for release.
fn structs(side: Side) -> Vec<Figure> {
    let package = Package::new("structs", side, "[profile.dev]\nincremental = false");
    let source = structs::program(side);
    let mut figures = Vec::new();
    for (profile, [dependencies, program]) in [
        ("dev", ["debug dependencies", "debug build"]),
        ("release", ["release dependencies", "release build"]),
    ] {
        let build = ["build", "--profile", profile];
        figures.push((dependencies, "s", package.cpu_seconds(&build, EMPTY_PROGRAM)));
        figures.push((program, "s", package.cpu_seconds(&build, &source)));
    }
    package.assert_echoes("release", "{kind_0 = {{field_0_0 = 'press'}}}", r#""field_0_0":"press""#);
    figures.push(("release binary", "MB", package.megabytes("release")));
    figures
}

/// A large game's schema, in the programmer's everyday commands.
fn schema(side: Side) -> Vec<Figure> {
    let package = Package::new("schema", side, "[profile.dev]\ndebug = false");
    let source = schema::program(side);
    package.cpu_seconds(&["check"], EMPTY_PROGRAM);
    let cold = package.cpu_seconds(&["check"], &source);
    let edited = package.cpu_seconds(&["check"], &schema::with_one_more_field(&source));
    package.cpu_seconds(&["build"], EMPTY_PROGRAM);
    let build = package.cpu_seconds(&["build"], &source);
    package.assert_echoes("debug", "{notes = {first = {text = 'press'}}}", r#""text":"press""#);
    vec![
        ("check", "s", cold),
        ("check after an edit", "s", edited),
        ("debug build", "s", build),
        ("debug binary", "MB", package.megabytes("debug")),
    ]
}

/// Building this first keeps the dependencies out of a program's time.
const EMPTY_PROGRAM: &str = "fn main() {}";

/// Those of `all` that the command line names, or else all of them.
fn chosen<T>(all: [(&'static str, T); 2]) -> impl Iterator<Item = (&'static str, T)> {
    let is_named = |name: &str| std::env::args().any(|word| word == name);
    let takes_all = !all.iter().any(|(name, _)| is_named(name));
    all.into_iter().filter(move |(name, _)| takes_all || is_named(name))
}

fn main() {
    for (program, measure) in chosen([("structs", structs as fn(Side) -> Vec<Figure>), ("schema", schema)]) {
        let sides = chosen([("anno", Side::Anno), ("serde", Side::Serde)]);
        let sides: Vec<_> = sides.map(|(name, side)| (name, measure(side))).collect();
        for (row, (figure, unit, _)) in sides[0].1.iter().enumerate() {
            print!("{program:<9}{figure:<22}");
            for (name, figures) in &sides {
                print!("{name:>7}{:>8.2} {unit:<2}", figures[row].2);
            }
            if let [(_, ours), (_, theirs)] = &sides[..] {
                print!("{:>7.2}x", theirs[row].2 / ours[row].2);
            }
            println!();
        }
    }
}
