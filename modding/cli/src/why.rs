//! `why PATH`: each mod, file and line that wrote a value.

use anno_core::__private::edit::inspect;
use anno_core::__private::words::printable;
use anno_core::{Path, Reflect, Report, Segment};
use anno_derive::Reflect;
use anno_mods::__private::LocationKeys;
use anno_mods::Change;
use clap::{Arg, ArgMatches, Command};

use super::{Context, Failure};

pub(crate) fn command() -> Command {
    let path = Arg::new("path").value_name("PATH").required(true).value_parser(parse_path);
    Command::new("why")
        .about("Show each mod, file and line that wrote a value")
        .arg(path.help("Such as machine.fabricator.energy_usage; lists count from 1"))
}

fn parse_path(text: &str) -> Result<Path, String> {
    let path: Path = text.parse().map_err(|report: Report| report.to_string())?;
    if path.is_empty() { Err("expected a path, such as kind.name.field".into()) } else { Ok(path) }
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Entry {
    path: String,
    value: Option<String>,
    r#mod: Option<String>,
    #[anno(flatten)]
    location: LocationKeys,
    helper: Option<LocationKeys>,
    template: Option<String>,
}

pub(crate) fn run<T: Reflect + Send>(context: &Context<T>, arguments: &ArgMatches) -> Result<(), Failure> {
    let typed: &Path = arguments.get_one("path").expect("clap requires it");
    // Modders copy paths from their scripts, where they begin with the root.
    let root: Vec<_> = context.loader.config.root.split('.').map(Segment::Name).collect();
    let has_root =
        typed.segments().len() > root.len() && typed.segments().take(root.len()).eq(root.iter().copied());
    let path: Path = typed.segments().skip(if has_root { root.len() } else { 0 }).collect();

    let changes = context.loader.why(&path)?;
    if context.terminal.is_json {
        context.terminal.output_json(&changes.iter().map(entry).collect::<Vec<_>>())?;
    } else if !changes.is_empty() {
        context.terminal.output(&table(&changes))?;
    }
    let loaded = context.load()?;
    if changes.is_empty() {
        let segments: Vec<_> = path.segments().collect();
        inspect(&loaded.data, &segments, 1, |_| ())
            .map_err(|report| Failure::BadUsage(report.to_string()))?;
        if !context.terminal.is_json {
            context.terminal.output(&format!("no mod wrote `{path}`, so it has its default"))?;
        }
    }
    Ok(())
}

fn entry(change: &Change) -> Entry {
    Entry {
        path: change.path.to_string(),
        value: change.value.clone(),
        r#mod: change.mod_name.clone(),
        location: change.location.as_ref().map(LocationKeys::from).unwrap_or_default(),
        template: change.template.clone(),
        helper: change.helper.as_ref().map(LocationKeys::from),
    }
}

fn table(changes: &[Change]) -> String {
    let row = |change: &Change| {
        let location = change.location.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut write = format!("{} = {}", change.path, change.value.as_deref().unwrap_or("nil"));
        write.extend(change.helper.iter().map(|helper| format!("  (through {helper})")));
        write.extend(change.template.iter().map(|name| printable(format!("  (in its template `{name}`)"))));
        [change.mod_name.as_deref().unwrap_or("(the game)").into(), location, write]
    };
    let rows: Vec<[String; 3]> = changes.iter().map(row).collect();
    let [names, places] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let lines = rows.iter().map(|[name, place, write]| format!("{name:names$}  {place:places$}  {write}"));
    lines.collect::<Vec<_>>().join("\n")
}
