use std::collections::BTreeMap;

use anno::{Reflect, checksum};

use crate::script::{errors, faults, json, read};

#[test]
fn rename_all_agrees_with_serde() {
    macro_rules! style {
        ($($style:literal => $field:literal $variant:literal,)*) => {$({
            #[derive(Reflect, Debug, PartialEq)]
            #[anno(rename_all = $style)]
            enum Outer {
                #[anno(rename_all = $style)]
                HeatPipe2 { max_heat_2: u8 },
            }
            let value = read::<Outer>(concat!("{['", $variant, "'] = {['", $field, "'] = 1}}"));
            assert_eq!(json(&value), concat!("{\"", $variant, "\":{\"", $field, "\":1}}"));
        })*};
    }
    style! {
        "lowercase" => "max_heat_2" "heatpipe2",
        "UPPERCASE" => "MAX_HEAT_2" "HEATPIPE2",
        "PascalCase" => "MaxHeat2" "HeatPipe2",
        "camelCase" => "maxHeat2" "heatPipe2",
        "snake_case" => "max_heat_2" "heat_pipe2",
        "SCREAMING_SNAKE_CASE" => "MAX_HEAT_2" "HEAT_PIPE2",
        "kebab-case" => "max-heat-2" "heat-pipe2",
        "SCREAMING-KEBAB-CASE" => "MAX-HEAT-2" "HEAT-PIPE2",
    }
}

#[test]
fn rename_wins_and_an_alias_is_only_read() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(rename_all = "UPPERCASE")]
    enum Side {
        #[anno(rename = "port", alias = "larboard", alias = "l")]
        Left,
        Right {
            #[anno(rename = "a \"b\" é", alias = "old")]
            r#type: u8,
        },
    }
    assert_eq!(
        json(&read::<Vec<Side>>("{'larboard', 'l', {RIGHT = {old = 1}}}")),
        r#"["port","port",{"RIGHT":{"a \"b\" é":1}}]"#
    );
    assert_eq!(faults::<Vec<Side>>("{'LEFT', {RIGHT = {type = 1}}}"), ["[1]", "[2].RIGHT.type"]);
}

#[test]
fn a_fields_default_wins_over_the_structs() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(default)]
    struct Belt {
        speed: u8,
        #[anno(default = 2)]
        tier: u8,
        #[anno(default)]
        lanes: u8,
        #[anno(required)]
        id: u8,
        #[anno(skip)]
        cache: u8,
        tags: Vec<u8>,
        next: Option<u8>,
    }
    impl Default for Belt {
        fn default() -> Self {
            Self { speed: 9, tier: 9, lanes: 9, id: 9, cache: 9, tags: vec![9], next: Some(9) }
        }
    }
    assert_eq!(read::<Belt>("{id = 1}"), Belt { tier: 2, lanes: 0, id: 1, ..Belt::default() });
    assert_eq!(read::<Belt>("{id = 1, tags = {1}}").tags, [1]);
    assert_eq!(faults::<Belt>("{}"), ["id"]);
    let defaults: Vec<_> =
        Belt::SHAPE.fields().unwrap().flat().iter().map(|field| field.default_value()).collect();
    assert_eq!(json(&defaults), "[9,2,0,null,[9],9]");
    let cleared = Belt { next: None, ..Belt::default() };
    assert_eq!(anno::json::from_str::<Belt>(&json(&cleared)).unwrap(), cleared);
}

#[test]
fn no_backend_sees_a_skipped_field() {
    #[derive(Debug, PartialEq)]
    struct Handle(u8);
    #[derive(Reflect, Debug, PartialEq)]
    struct Sprite {
        #[anno(skip, default = Handle(7))]
        texture: Handle,
        width: u8,
    }
    assert_eq!(read::<Sprite>("{width = 1}").texture, Handle(7));
    assert_eq!(faults::<Sprite>("{texture = 1}"), ["texture"]);
    let loaded = Sprite { texture: Handle(8), width: 1 };
    assert_eq!(json(&loaded), r#"{"width":1}"#);
    assert_eq!(checksum::of(&loaded), checksum::of(&1_u8));
}

fn even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) { Ok(()) } else { Err("this must be even") }
}

#[test]
fn field_attributes_work_in_tuples_and_variants() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Step(
        #[anno(required, range = 1..10, validate = even)] u8,
        #[anno(skip)] u8,
        #[anno(single_or_list, lenient, checksum(omit))] Vec<u8>,
        #[anno(default = 5)] u8,
    );
    #[derive(Reflect, Debug, PartialEq)]
    enum Order {
        Wait(#[anno(range = ..=3, lenient)] u8),
        Visit(#[anno(single_or_list, sparse)] Vec<String>),
        Move(#[anno(required, validate = even)] u8, #[anno(default = 5, checksum(omit))] u8),
    }
    assert_eq!(read::<Step>("{2, '3'}"), Step(2, 0, vec![3], 5));
    assert_eq!(checksum::of(&read::<Step>("{2, '3'}")), checksum::of(&(2_u8, 5_u8)));
    assert_eq!(
        errors::<Vec<Step>>("{{}, {11}, {3}}"),
        [
            "[1][1]: this required item is missing",
            "[2][1]: expected a number of at least 1 and below 10, found 11",
            "[3][1]: this must be even"
        ]
    );
    let orders = read::<Vec<Order>>("{{Wait = '3'}, {Visit = 'a'}, {Visit = {[4] = 'b'}}, {Move = {2}}}");
    assert_eq!(json(&orders), r#"[{"Wait":3},{"Visit":["a"]},{"Visit":["b"]},{"Move":[2,5]}]"#);
    assert_eq!(faults::<Vec<Order>>("{{Wait = 4}, {Move = {1}}}"), ["[1].Wait", "[2].Move[1]"]);
    assert_eq!(checksum::of(&Order::Move(2, 1)), checksum::of(&Order::Move(2, 9)));
}

#[test]
fn checks_run_on_what_was_read_and_not_on_defaults() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Lamp {
        #[anno(range = 0.0..=1.0)]
        alpha: Option<f32>,
        #[anno(range = 1..)]
        size: u8,
    }
    let lamp: Lamp = anno::json::from_str(r#"{"alpha": null}"#).unwrap();
    assert_eq!(lamp, Lamp { alpha: None, size: 0 });
    assert_eq!(faults::<Lamp>("{alpha = 1.5, size = 0}"), ["alpha", "size"]);
}

#[test]
fn a_type_is_validated_wherever_it_stands() {
    #[derive(Reflect, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    #[anno(transparent, validate = |it: &Self| even(&it.0))]
    struct Even(u8);
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(validate = Self::allowed)]
    enum Mode {
        On,
        Off,
    }
    impl Mode {
        fn allowed(&self) -> Result<(), String> {
            if *self == Self::On { Ok(()) } else { Err("this must be on".into()) }
        }
    }
    #[derive(Reflect, Debug, Default, PartialEq)]
    #[anno(validate = |it: &Self| even(&it.width))]
    struct Size {
        width: u8,
    }
    #[derive(Reflect, Debug, Default, PartialEq)]
    #[anno(default)]
    struct All {
        #[anno(flatten)]
        size: Size,
        keys: BTreeMap<Even, Box<Even>>,
        modes: Vec<Mode>,
    }
    read::<All>("{width = 2, keys = {[2] = 4}, modes = {'On'}}");
    assert_eq!(errors::<All>("{width = 1}"), ["this must be even"]);
    assert_eq!(
        faults::<All>("{keys = {[3] = 2, [4] = 5}, modes = {'Off'}}"),
        ["keys[3]", "keys[4]", "modes[1]"]
    );
}

#[test]
fn table_attributes_work_on_variants() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Shape {
        #[anno(positional, ignore_case, allow_unknown, lenient)]
        Loose {
            w: u8,
            h: u8,
        },
        Strict {
            w: u8,
        },
    }
    assert_eq!(read::<Shape>("{Loose = {'1', H = 2, note = 3}}"), Shape::Loose { w: 1, h: 2 });
    assert_eq!(faults::<Shape>("{Strict = {W = 1, w = '1'}}"), ["Strict.W", "Strict.w"]);
    assert_eq!(faults::<Shape>("{loose = {}}"), ["loose"]);
}

#[test]
fn table_attributes_on_an_enum_reach_its_variants() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(tag = "type", ignore_case, allow_unknown, lenient)]
    enum Source {
        Void,
        Burner { slots: u8 },
    }
    let sources =
        read::<Vec<Source>>("{{TYPE = 'void', note = 1}, {type = 'BURNER', slots = '2', note = 1}}");
    assert_eq!(sources, [Source::Void, Source::Burner { slots: 2 }]);
}

#[test]
fn lenient_may_stand_on_a_wrapper_or_on_a_struct_of_wrappers() {
    #[derive(Reflect, Debug, Default, PartialEq)]
    #[anno(transparent)]
    struct Level(u8);
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(lenient)]
    struct Whole {
        levels: Vec<Level>,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct One {
        #[anno(lenient)]
        level: Level,
    }
    assert_eq!(read::<Whole>("{levels = {'7'}}"), Whole { levels: vec![Level(7)] });
    assert_eq!(read::<One>("{level = '7'}"), One { level: Level(7) });
}

#[test]
fn lenient_reaches_through_containers_and_stops_at_structs() {
    #[derive(Reflect, Debug, Default, PartialEq)]
    #[anno(transparent)]
    struct Level(u8);
    #[derive(Reflect, Debug, Default, PartialEq)]
    struct Inner {
        on: bool,
    }
    type Item = Option<Box<(bool, [u8; 1])>>;
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(lenient)]
    struct Outer {
        nested: BTreeMap<String, Vec<Item>>,
        level: Level,
        inner: Inner,
    }
    let outer = read::<Outer>("{nested = {a = {{1, {'2'}}}}, level = '3'}");
    assert_eq!(json(&outer), r#"{"nested":{"a":[[true,[2]]]},"level":3,"inner":{"on":false}}"#);
    assert_eq!(faults::<Outer>("{inner = {on = 1}}"), ["inner.on"]);
}

#[test]
fn structs_of_every_form_have_a_written_form() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Marker;
    #[derive(Reflect, Debug, PartialEq)]
    struct Wrapped(u8);
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(transparent)]
    struct Tags {
        #[anno(skip)]
        cache: u8,
        #[anno(single_or_list)]
        all: Vec<String>,
    }
    assert_eq!(json(&read::<(Marker, Wrapped, Tags)>("{{}, {1}, 'a'}")), r#"[{},[1],["a"]]"#);
}

#[test]
fn shapes_carry_doc_comments() {
    /// First line.
    ///
    ///     indented
    #[derive(Reflect)]
    enum Documented {
        /** A block. */
        Only {
            #[doc = concat!("Made by ", "a macro.")]
            /// And a comment.
            size: u8,
        },
    }
    let anno::shape::Kind::Enum(choices) = Documented::SHAPE.kind() else { panic!() };
    assert_eq!(Documented::SHAPE.docs(), "First line.\n\n    indented");
    assert_eq!(choices.variants()[0].docs(), "A block.");
    assert_eq!(choices.variants()[0].fields().declared()[0].docs(), "Made by a macro.\nAnd a comment.");
}

#[test]
fn an_event_marks_its_tick_and_its_writable_fields() {
    #[derive(Reflect)]
    enum Event {
        Hit {
            by: String,
            #[anno(writable)]
            damage: u32,
        },
        #[anno(tick)]
        Tick,
    }

    let anno::shape::Kind::Enum(events) = Event::SHAPE.kind() else { panic!() };
    let [hit, tick] = events.variants() else { panic!() };
    assert!(tick.is_tick() && !hit.is_tick());
    assert_eq!(
        Vec::from_iter(hit.fields().declared().iter().map(|field| field.is_writable())),
        [false, true]
    );
}
