//! 10,000 of a script's reads or writes of fields: a view beside hand-written `UserData`.

use std::cell::RefCell;
use std::rc::Rc;

use anno::Reflect;
use anno::lua::view::View;
use anno_benches::{Goal, race, report, time};
use mlua::{AnyUserData, IntoLua, Lua, UserData, UserDataFields, Value};

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Droid {
    at: Point,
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
        fields.add_field_method_set("name", |_, droid, name: mlua::BorrowedStr| {
            (*name).clone_into(&mut droid.name);
            Ok(())
        });
        // The part is made once and kept, which is the fastest that mlua offers.
        fields.add_field_function_get("at", |lua, droid| {
            if let Some(at) = droid.user_value::<Option<AnyUserData>>()? {
                return Ok(at);
            }
            let at = lua.create_userdata(PointOf(droid.clone()))?;
            droid.set_user_value(&at).map(|()| at)
        });
        accessors!(fields: health, armor, speed, heading, hostile);
    }
}

/// The `at` of a droid, which changes where it is.
struct PointOf(AnyUserData);

impl UserData for PointOf {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("x", |_, Self(droid)| droid.borrow_scoped(|droid: &Droid| droid.at.x));
        fields.add_field_method_set("x", |_, Self(droid), x| {
            droid.borrow_mut_scoped(|droid: &mut Droid| droid.at.x = x)
        });
    }
}

const JOBS: [(&str, &str); 6] = [
    ("read", "local d, sum = ..., 0 for _ = 1, 5000 do sum = sum + d.health + d.speed end return sum"),
    ("write", "local d = ... for i = 1, 5000 do d.health = i d.speed = i / 4 end return d.health + d.speed"),
    ("text read", "local d, sum = ..., 0 for _ = 1, 10000 do sum = sum + #d.name end return sum"),
    ("text write", "local d = ... for _ = 1, 5000 do d.name = 'scout' d.name = '302' end return #d.name"),
    ("nested read", "local d, sum = ..., 0 for _ = 1, 10000 do sum = sum + d.at.x end return sum"),
    ("nested write", "local d = ... for i = 1, 10000 do d.at.x = i / 4 end return d.at.x"),
];

pub(crate) fn run() {
    let lua = Lua::new();
    let at = Point { x: 0.5, y: 0.0 };
    let droid =
        Droid { at, name: "302".into(), health: 90, armor: 5, speed: 1.5, heading: 0.0, hostile: true };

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
        report(&format!("{job}s{sort}"), "hand-written UserData", times, Goal::Faster(1.5));
    }
}
