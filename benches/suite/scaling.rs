//! Whether the time for one prototype holds from 10,000 to 100,000 of them.

use std::time::Duration;

use anno::{Prototypes, Ref, Reflect};
use anno_benches::Goal::Within;
use anno_benches::{race, report, time};
use mlua::{Lua, Value};

use crate::shared::machine::{Machine, RecipeCategory};
use crate::shared::workload::Workload;

#[derive(Reflect)]
struct Data {
    machine: Prototypes<Machine>,
    recipe_category: Prototypes<RecipeCategory>,
}

/// One size of the *machine* workload, in each of its forms.
struct Size {
    count: u32,
    lua: Lua,
    table: Value,
    json: String,
    data: Data,
}

impl Size {
    fn new(count: u32) -> Self {
        let lua = Lua::new();
        let table = Machine::table(&lua, count as usize);
        let recipe_category = (0..10).map(|n| (format!("category-{n}"), RecipeCategory {})).collect();
        let data = Data { machine: anno::lua::from_value(&lua, &table).unwrap(), recipe_category };
        Self { count, json: anno::json::to_string(&data).unwrap(), lua, table, data }
    }
}

pub(crate) fn run() {
    let (large, small) = (Size::new(100_000), Size::new(10_000));
    let compare = |job: &str, timed: fn(&Size) -> Duration| {
        let each = |size: &Size| timed(size) / size.count;
        report(job, "each of 10,000", race(|| each(&large), || each(&small)), Within(1.5));
    };
    compare("Lua read, each of 100,000", |size| {
        time(|| anno::lua::from_value::<Prototypes<Machine>>(&size.lua, &size.table).unwrap())
    });
    compare("JSON read, each of 100,000", |size| time(|| anno::json::from_str::<Data>(&size.json).unwrap()));
    compare("Link, each of 100,000", |size| {
        let mut data: Data = anno::json::from_str(&size.json).unwrap();
        time(|| anno::link(&mut data).unwrap())
    });
    compare("Checksum, each of 100,000", |size| time(|| anno::checksum::of(&size.data)));
    dangling_names();
}

fn dangling_names() {
    #[derive(Reflect)]
    struct Item(Option<Ref<Item>>);

    // Each misspelling is two edits from many names, which is the slowest case for suggestions.
    let item = |n: u32| Item(n.is_multiple_of(20).then(|| Ref::new(format!("irno-plat-{n}"))));
    let mut items: Prototypes<Item> = (0..100_000).map(|n| (format!("iron-plate-{n}"), item(n))).collect();
    let elapsed = time(|| {
        let report = anno::link(&mut items).unwrap_err();
        assert_eq!(report.error_count(), 5000);
        assert!(report.problems().iter().all(|problem| problem.suggestion().is_some()));
    });
    println!("A report of 5,000 dangling names among 100,000 prototypes: {elapsed:.2?}");
}
