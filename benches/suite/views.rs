//! A script's reads and writes of fields: a view beside hand-written `UserData`.

use std::cell::RefCell;
use std::rc::Rc;

use anno::Reflect;
use anno::lua::view::View;
use anno_benches::{Goal, race, report, time};
use mlua::{IntoLua, Lua, UserData, UserDataFields, Value};

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Droid {
    name: String,
    health: u32,
    armor: u32,
    speed: f32,
    heading: f32,
    hostile: bool,
}

macro_rules! accessors {
    ($fields:ident: $($field:ident),*) => {$(
        $fields.add_field_method_get(stringify!($field), |_, droid| Ok(droid.$field));
        $fields.add_field_method_set(stringify!($field), |_, droid, value| {
            droid.$field = value;
            Ok(())
        });
    )*};
}

impl UserData for Droid {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("name", |lua, droid| lua.create_string(&droid.name));
        accessors!(fields: health, armor, speed, heading, hostile);
    }
}

const JOBS: [(&str, &str); 2] = [
    ("read", "local d, sum = ..., 0 for _ = 1, 5000 do sum = sum + d.health + d.speed end return sum"),
    ("write", "local d = ... for i = 1, 5000 do d.health = i d.speed = i / 4 end return d.health + d.speed"),
];

pub(crate) fn run() {
    let lua = Lua::new();
    let droid = Droid { name: "302".into(), health: 90, armor: 5, speed: 1.5, heading: 0.0, hostile: true };

    let kept = Rc::new(RefCell::new(droid.clone()));
    let (view, by_hand) =
        (View::mutable(&kept).into_lua(&lua).unwrap(), droid.clone().into_lua(&lua).unwrap());
    compare(&lua, "", &view, &by_hand);

    let (mut ours, mut theirs) = (droid.clone(), droid);
    lua.scope(|scope| {
        let view = View::scoped_mut(scope, &mut ours).into_lua(&lua)?;
        compare(&lua, ", scoped", &view, &Value::UserData(scope.create_userdata_ref_mut(&mut theirs)?));
        Ok(())
    })
    .unwrap();
    assert_eq!(ours, theirs);
}

fn compare(lua: &Lua, sort: &str, view: &Value, by_hand: &Value) {
    for (job, script) in JOBS {
        let script = lua.load(script).into_function().unwrap();
        let run = |droid: &Value| script.call::<f64>(droid).unwrap();
        assert_eq!(run(view), run(by_hand));
        let times = race(|| time(|| run(view)), || time(|| run(by_hand)));
        report(&format!("10,000 {job}s{sort}"), "hand-written UserData", times, Goal::Within(1.5));
    }
}
