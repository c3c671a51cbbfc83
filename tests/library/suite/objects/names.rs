//! Methods and properties whose names meet others.

use super::*;

macro_rules! refusal {
    ($($block:item)*) => {{
        $($block)*
        Functions::<Other>::new("game").table(&Lua::new()).unwrap_err().to_string()
    }};
}

#[test]
fn a_name_that_would_be_hidden_is_refused() {
    let of_a_table = refusal! {
        struct Other;
        #[anno::api(include(Map))] impl Other { fn map() {} }
        #[anno::api(part = Map, table = "map")] impl Other {}
    };
    assert!(of_a_table.contains("`game` has two things that are named `map`"), "{of_a_table}");
    let of_a_field = refusal! {
        struct Other;
        #[anno::api(include(Kinds))] impl Other {}
        #[anno::api(part = Kinds, on = Kind)] impl Other { fn price(_: &Kind) {} }
    };
    assert!(of_a_field.contains("`Kind` has two things that are named `price`"), "{of_a_field}");
    let of_a_number = refusal! {
        struct Other;
        #[derive(Reflect)] #[anno(transparent)] struct Id(u32);
        #[anno::api(include(Id))] impl Other {}
        #[anno::api(game = Other)] impl Id { fn sell(&self) {} }
    };
    assert!(of_a_number.contains("mark the type `#[anno(object)]`"), "{of_a_number}");
    let of_a_type = refusal! {
        struct Other;
        #[derive(Reflect, Clone)] #[anno(object)] struct Tower(u8);
        #[anno::api] impl Other { fn both(_old: TowerId, _new: Tower) {} }
    };
    assert!(of_a_type.contains("two types of object are named `Tower`"), "{of_a_type}");
    let of_a_namesake = refusal! {
        struct Other;
        #[derive(Reflect)] struct Gun {}
        #[anno::api(include(Ours, Theirs))] impl Other {}
        #[anno::api(part = Ours, on = Gun)] impl Other { fn reset(_: &Gun) {} }
        #[anno::api(part = Theirs, on = super::Gun)] impl Other { fn clean(_: &super::Gun) {} }
    };
    assert!(
        of_a_namesake.contains("two types that have methods or properties are named `Gun`"),
        "{of_a_namesake}"
    );
}

#[test]
fn an_object_cannot_hide_data_in_a_part() {
    let of_skip = refusal! {
        struct Other;
        #[derive(Reflect, Clone)] struct Cell { x: u8, #[anno(skip)] _height: u8 }
        #[derive(Reflect, Clone)] #[anno(object)] struct Route(Vec<Cell>);
        #[anno::api] impl Other { fn walk(_route: Route) {} }
    };
    assert!(of_skip.contains("the object `Route` holds a `Cell`, which has a `skip` field"), "{of_skip}");
    let of_omit = refusal! {
        struct Other;
        #[derive(Reflect, Clone)] enum Look { Tinted { #[anno(checksum(omit))] tint: u8 } }
        #[derive(Reflect, Clone)] #[anno(object)] struct Flag { look: Option<Look> }
        #[anno::api] impl Other { fn raise(_flag: Flag) {} }
    };
    assert!(of_omit.contains("holds a `Look`, which has a `checksum(omit)` field"), "{of_omit}");
}

#[derive(Reflect, Default)]
struct Machine {}

#[derive(Reflect, Default)]
struct Drill {
    #[anno(flatten)]
    base: Machine,
    speed: Option<u8>,
}

#[derive(Default)]
struct Mine(Rc<RefCell<Drill>>);

#[anno::api(include(Machine))]
impl Mine {
    fn drill(&self) -> View {
        View::mutable(&self.0)
    }
}

#[anno::api(game = Mine)]
impl Machine {
    #[anno(get)]
    fn speed(&self) -> u8 {
        99
    }
}

#[test]
fn a_field_hides_a_property_of_a_parent() {
    let (lua, functions, mut mine) = (Lua::new(), Functions::new("game"), Mine::default());
    lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
    let script = "local drill = game.drill() drill.speed = 2 local set = drill.speed drill.speed = nil; set, drill.speed";
    assert_eq!(eval(&lua, &functions, &mut mine, script).as_deref(), Ok("2 nil"));
}

#[test]
fn a_view_that_a_client_is_given_is_read_only() {
    let (lua, functions, mut mine) = (Lua::new(), Functions::for_client("game"), Mine::default());
    lua.globals().set("game", functions.table(&lua).unwrap()).unwrap();
    mine.0.borrow_mut().speed = Some(1);
    let refusal = eval(&lua, &functions, &mut mine, "game.drill().speed = 2;").unwrap_err();
    assert!(refusal.contains("read-only"), "{refusal}");
    let read = eval(&lua, &functions, &mut mine, "game.drill().speed, rawequal(game.drill(), game.drill())");
    assert_eq!(read.as_deref(), Ok("1 true"));
}
