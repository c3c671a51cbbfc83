//! Builds one program twice, on anno and on serde, and prints the CPU time and the size of each.
//!
//! It has 200 structs of 12 fields and uses every backend. Give `anno` or `serde` to build one side only.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const STRUCTS: usize = 200;

const FIELD_TYPES: [&str; 11] = [
    "String",
    "u32",
    "f32",
    "bool",
    "Vec<String>",
    "Option<u16>",
    "f64",
    "i64",
    "[f32; 2]",
    "Option<String>",
    "Vec<u32>",
];

struct Side {
    name: &'static str,
    dependencies: String,
    derive: &'static str,
    /// Reads `data` from `table`, takes it through each backend, and leaves it in `json`.
    body: &'static str,
}

struct Cost {
    dependencies: f64,
    program: f64,
    bytes: u64,
}

fn sides(workspace: &Path) -> [Side; 2] {
    let anno = Side {
        name: "anno",
        dependencies: format!(
            "anno = {{ package = \"anno-reflect\", path = {workspace:?}, default-features = false, \
             features = [\"lua54\", \"vendored\", \"json\", \"checksum\"] }}"
        ),
        derive: "#[derive(anno::Reflect)]",
        body: "let lua = anno::lua::mlua::Lua::new();
            let mut data: Data = anno::lua::from_value(&lua, &lua.load(script).eval()?)?;
            anno::link(&mut data)?;
            eprintln!(\"{}\", anno::checksum::of(&data));
            let data: Data = anno::lua::from_value(&lua, &anno::lua::to_value(&lua, &data)?)?;
            let data: Data = anno::json::from_str(&anno::json::to_string(&data)?)?;
            let json = anno::json::to_string(&data)?;",
    };
    let serde = Side {
        name: "serde",
        dependencies: "mlua = { version = \"0.12\", features = [\"lua54\", \"vendored\", \"serde\"] }\n\
            serde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\""
            .into(),
        derive: "#[derive(serde::Serialize, serde::Deserialize, Default)] #[serde(default, deny_unknown_fields)]",
        body: "use mlua::LuaSerdeExt;
            let lua = mlua::Lua::new();
            let data: Data = lua.from_value(lua.load(script).eval()?)?;
            let data: Data = lua.from_value(lua.to_value(&data)?)?;
            let data: Data = serde_json::from_str(&serde_json::to_string(&data)?)?;
            let json = serde_json::to_string(&data)?;",
    };
    [anno, serde]
}

fn program(side: &Side) -> String {
    let (mut source, mut kinds) = (String::new(), String::new());
    for n in 0..STRUCTS {
        writeln!(source, "{} struct Kind{n} {{", side.derive).unwrap();
        // Names and order vary, so that the linker cannot merge one struct's code with another's.
        for field in 0..FIELD_TYPES.len() {
            writeln!(source, "field_{n}_{field}: {},", FIELD_TYPES[(field * (1 + n % 10) + n / 10) % 11])
                .unwrap();
        }
        writeln!(source, "parts: Vec<Kind{}> }}", n / 2).unwrap();
        writeln!(kinds, "kind_{n}: Vec<Kind{n}>,").unwrap();
    }
    format!(
        "{source}\n{} struct Data {{ {kinds} }}
        fn main() -> Result<(), Box<dyn std::error::Error>> {{
            let script = std::env::args().nth(1).unwrap();
            {}
            println!(\"{{json}}\");
            Ok(())
        }}",
        side.derive, side.body
    )
}

/// The user and system seconds of one `cargo build`, from the shell's `times`.
fn cpu_seconds(package: &Path, profile: &str) -> f64 {
    let output = Command::new("sh")
        .args(["-c", "cargo build --quiet --profile \"$0\" >&2 && times", profile])
        .current_dir(package)
        .env("CARGO_INCREMENTAL", "0")
        .env_remove("CARGO_TARGET_DIR")
        .output()
        .expect("a POSIX shell runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').expect("a time such as 1m2.5s");
        60.0 * minutes.parse::<f64>().unwrap() + seconds.replace(',', ".").parse::<f64>().unwrap()
    };
    String::from_utf8_lossy(&output.stdout).split_whitespace().map(seconds).sum()
}

fn measure(side: &Side, workspace: &Path, profile: &str) -> Cost {
    let package: PathBuf = workspace.join("target/build-times").join(side.name);
    let built = package.join("target").join(if profile == "dev" { "debug" } else { profile });
    if built.exists() {
        fs::remove_dir_all(&built).unwrap();
    }
    fs::create_dir_all(package.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = \"game\"\nedition = \"2024\"\n[workspace]\n[profile.release]\nstrip = true\n[dependencies]\n{}",
        side.dependencies
    );
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();

    fs::write(package.join("src/main.rs"), "fn main() {}").unwrap();
    let dependencies = cpu_seconds(&package, profile);
    fs::write(package.join("src/main.rs"), program(side)).unwrap();
    let program = cpu_seconds(&package, profile);

    let run = Command::new(built.join("game")).arg("{kind_0 = {{field_0_0 = 'press'}}}").output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains(r#""field_0_0":"press""#), "{run:?}");
    Cost { dependencies, program, bytes: fs::metadata(built.join("game")).unwrap().len() }
}

fn main() {
    let workspace =
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the benchmarks are in the workspace");
    let sides = sides(workspace);
    for profile in ["dev", "release"] {
        let mut costs = Vec::new();
        for side in sides.iter().filter(|side| anno_benches::is_wanted(side.name)) {
            let cost = measure(side, workspace, profile);
            let Cost { dependencies, program, bytes } = cost;
            let (name, megabytes) = (side.name, bytes as f64 / 1e6);
            println!(
                "{profile:<8}{name:<6}{program:>7.1} s CPU, {megabytes:>6.2} MB, after {dependencies:.1} s for dependencies"
            );
            costs.push(cost);
        }
        if let [ours, theirs] = &costs[..] {
            let (cpu, size) = (theirs.program / ours.program, theirs.bytes as f64 / ours.bytes as f64);
            println!("{profile:<8}{cpu:.1}x less CPU, {size:.1}x smaller");
        }
    }
}
