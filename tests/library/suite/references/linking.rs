use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::{rc::Rc, sync::Arc};

use anno::{Options, Prototypes, Ref, Reflect, StandIn};
use indexmap::IndexMap;

use super::{link_errors, linked, load_errors};
use crate::script::{json, lines, read};

#[derive(Reflect, Debug, PartialEq)]
struct Item {
    price: u8,
    next: Option<Ref<Item>>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Data<T> {
    item: Prototypes<Item>,
    #[anno(required)]
    user: T,
}

fn script(user: &str) -> String {
    format!("{{item = {{gear = {{price = 1}}, plate = {{price = 2}}}}, user = {user}}}")
}

#[derive(Reflect, Debug, PartialEq)]
enum Reward {
    One(Ref<Item>),
    Many {
        #[anno(flatten)]
        item: Item,
    },
}

/// Checks that the one reference in `user`, written `X`, is linked, and where it is blamed if it dangles.
#[track_caller]
fn reaches<T: Reflect + PartialEq + std::fmt::Debug>(user: &str, find: fn(&T) -> &Ref<Item>, path: &str) {
    let data = linked::<Data<T>>(&script(&user.replace('X', "'plate'")));
    assert!(find(&data.user).is_linked());
    assert_eq!(data.item[find(&data.user)].price, 2);
    let dangling = script(&user.replace('X', "'plat'"));
    let message = format!(r#"{path}: no item is named "plat"; did you mean "plate"?"#);
    assert_eq!(link_errors::<Data<T>>(&dangling), [&*message]);
    assert_eq!(load_errors::<Data<T>>(&dangling), [message.replace("[1]", "[2]").replace("[0]", "[1]")]);
}

#[test]
fn references_are_found_anywhere() {
    type R = Ref<Item>;
    reaches::<Option<Box<R>>>("X", |it| it.as_ref().unwrap(), "user");
    reaches::<Rc<Arc<R>>>("X", |it| it, "user");
    reaches::<VecDeque<[R; 1]>>("{{X}}", |it| &it[0][0], "user[0][0]");
    reaches::<(u8, R)>("{1, X}", |it| &it.1, "user[1]");
    reaches::<HashSet<R>>("{X}", |it| it.iter().next().unwrap(), "user[0]");
    reaches::<HashMap<u8, R>>("{[7] = X}", |it| &it[&7], "user[7]");
    reaches::<HashMap<R, u8>>("{[X] = 1}", |it| it.keys().next().unwrap(), "user.plat");
    reaches::<BTreeMap<R, u8>>("{[X] = 1}", |it| it.keys().next().unwrap(), "user.plat");
    reaches::<Prototypes<R>>("{a = X}", |it| &it["a"], "user.a");
    fn reward(reward: &Reward) -> &R {
        match reward {
            Reward::One(item) => item,
            Reward::Many { item } => item.next.as_ref().unwrap(),
        }
    }
    reaches("{One = X}", reward, "user.One");
    reaches("{Many = {next = X}}", reward, "user.Many.next");
}

#[test]
fn references_are_linked_through_a_stand_in() {
    #[derive(Debug, PartialEq)]
    struct Foreign(Ref<Item>);
    impl StandIn<Foreign> for Ref<Item> {
        fn from_real(real: &Foreign) -> Self {
            real.0.clone()
        }
        fn into_real(self) -> Result<Foreign, String> {
            Ok(Foreign(self))
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(transparent)]
    struct User(#[anno(with = Ref<Item>)] Foreign);
    reaches::<User>("X", |it| &it.0.0, "user");
}

#[test]
fn rebuilt_maps_keep_their_order_and_their_lookups() {
    let text = r#"{"item": {"gear": {}, "plate": {}}, "user": {"plate": "gear", "gear": "plate"}}"#;
    let mut data: Data<IndexMap<Ref<Item>, Ref<Item>>> = anno::json::from_str(text).unwrap();
    anno::link(&mut data).unwrap();
    assert!(data.user.keys().map(Ref::name).eq(["plate", "gear"]));
    assert!(data.user.iter().all(|(key, value)| key.is_linked() && value.is_linked()));
    assert_eq!(data.user[&Ref::new("gear")].name(), "plate");
}

#[test]
fn references_may_form_cycles() {
    let items = linked::<Prototypes<Item>>("{a = {price = 1, next = 'b'}, b = {price = 2, next = 'a'}}");
    let walk = std::iter::successors(items.get("a"), |item| Some(&items[item.next.as_ref()?]));
    assert!(walk.take(5).map(|item| item.price).eq([1, 2, 1, 2, 1]));
}

#[test]
fn every_dangling_reference_is_reported_in_a_fixed_order_and_nothing_is_lost() {
    let entries: String = (0..150).map(|n| format!("k{n:03} = 'x', ")).collect();
    let attempt = || {
        let mut data = read::<Data<HashMap<Ref<Item>, Ref<Item>>>>(&script(&format!("{{{entries}}}")));
        let before = json(&data);
        let report = anno::link(&mut data).unwrap_err();
        assert_eq!(json(&data), before);
        report
    };
    let report = attempt();
    assert_eq!((report.error_count(), report.problems().len()), (300, 100));
    assert_eq!(report.problems()[0].dangling(), Some(("k000", &["item".to_owned()][..])));
    assert_eq!(lines(&attempt()), lines(&report));
}

#[test]
fn a_reference_with_no_table_names_the_missing_type() {
    let message = r#"user: "oil" cannot be looked up, because the data has no `Prototypes<f32>`"#;
    assert_eq!(link_errors::<Data<Ref<f32>>>(&script("'oil'")), [message]);
    assert_eq!(load_errors::<Data<Ref<f32>>>(&script("'oil'")), [message]);
}

#[test]
fn a_kind_that_the_input_leaves_out_is_empty() {
    let message = r#"user: no item is named "gear""#;
    assert_eq!(link_errors::<Data<Ref<Item>>>("{user = 'gear'}"), [message]);
    assert_eq!(load_errors::<Data<Ref<Item>>>("{user = 'gear'}"), [message]);
}

#[test]
fn a_shared_pointer_must_be_linked_before_it_is_cloned() {
    let mut data = read::<Data<Rc<Vec<Ref<Item>>>>>(&script("{'plate'}"));
    let early = data.user.clone();
    assert_eq!(
        lines(&anno::link(&mut data).unwrap_err()),
        [
            r#"user[0]: "plate" cannot be linked inside an `Rc` or `Arc` that is shared; link before cloning it"#
        ]
    );
    drop(early);
    anno::link(&mut data).unwrap();

    let shared = data.user.clone();
    data.item.remove("gear");
    anno::link(&mut data).unwrap();
    assert_eq!(data.item[&shared[0]].price, 2);
    data.item.remove("plate");
    assert_eq!(lines(&anno::link(&mut data).unwrap_err()), [r#"user[0]: no item is named "plate""#]);
}

#[test]
fn one_report_holds_read_errors_and_dangling_references_as_typed() {
    #[derive(Reflect, Debug)]
    struct Recipe {
        #[anno(single_or_list, alias = "in")]
        inputs: Vec<Ref<Item>>,
        outputs: Vec<Ref<Item>>,
    }
    let errors = load_errors::<Data<Recipe>>(
        "{item = {gear = {price = 'x'}}, user = {['in'] = 'gaer', outputs = {'gear', 'y'}}}",
    );
    let paths: Vec<_> = errors.iter().map(|line| line.split_once(':').unwrap().0).collect();
    assert_eq!(paths, ["item.gear.price", "user.in", "user.outputs[2]"]);
    assert_eq!(load_errors::<Data<Ref<Item>>>("{item = 5, user = 'gear'}").len(), 1);

    let report =
        anno::json::from_str_with::<Data<Ref<Item>>>("{\n\"user\": \"x\"}", &Options::new().link(true));
    assert!(report.unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_default_reference_is_checked_too() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Chest {
        #[anno(default = Ref::new("wood"))]
        made_of: Ref<Item>,
        holds: Option<Ref<Item>>,
    }
    assert_eq!(load_errors::<Data<Chest>>(&script("{}")), [r#"user.made_of: no item is named "wood""#]);
    assert_eq!(load_errors::<Data<Chest>>(&script("{holds = 'x'}")).len(), 2);
}

#[test]
fn linking_does_not_change_which_untagged_variant_is_read() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(untagged)]
    enum Loot {
        Item(Ref<Item>),
        Note(String),
    }
    assert_eq!(load_errors::<Data<Loot>>(&script("'x'")), [r#"user: no item is named "x""#]);
    assert_eq!(load_errors::<Data<(Loot, u8)>>(&script("{'x', -1}")).len(), 2);
}

#[test]
fn kinds_lists_every_table_with_its_place() {
    let data = linked::<Data<BTreeMap<String, Option<Prototypes<u8>>>>>(&script("{fluid = {oil = 7}}"));
    let kinds = anno::kinds(&data);
    let listed = kinds
        .iter()
        .map(|kind| format!("{} {} {} {}", kind.path(), kind.name(), kind.shape().name(), kind.len()));
    assert!(listed.eq(["item item Item 2", "user.fluid fluid u8 1"]));
    assert!(kinds[1].iter().map(|(name, value)| (name, value.downcast_ref())).eq([("oil", Some(&7_u8))]));
}
