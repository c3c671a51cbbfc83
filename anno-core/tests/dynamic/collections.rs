//! Prototypes' names, free-form values, and items that move.

use anno::__private::edit::Change;
use anno::dynamic::{self};
use anno::read::Token;
use anno::{Options, Prototypes, Reflect, Segment, Value, json};

#[derive(Reflect, Debug, PartialEq, Clone)]
struct Named {
    #[anno(name)]
    id: String,
}

#[derive(Reflect, Debug, PartialEq, Clone)]
struct Item {
    #[anno(flatten)]
    named: Named,
    price: u8,
}

#[test]
fn a_prototype_cannot_be_given_another_name_than_its_key() {
    let before: Prototypes<Item> = json::from_str(r#"{"gear": {"id": "gear"}}"#).unwrap();
    let (mut items, cog) = (before.clone(), Item { named: Named { id: "cog".into() }, price: 1 });
    for refused in [
        dynamic::set(&mut items, "gear.id", &"cog".to_owned()),
        dynamic::set(&mut items, "gear", &cog),
        dynamic::set(&mut items, "wheel", &cog),
        json::patch(&mut items, r#"{"gear": {"price": 2, "id": "cog"}}"#),
        json::patch(&mut items, r#"{"axle": {}, "wheel": {"id": "cog"}}"#),
    ] {
        let report = refused.unwrap_err().to_string();
        assert!(report.contains(r#"calls itself "cog""#), "{report}");
    }
    assert_eq!(items, before);
    dynamic::set(&mut items, "cog", &cog).unwrap();
    assert_eq!(json::from_str::<Prototypes<Item>>(&json::to_string(&items).unwrap()).unwrap(), items);
}

#[test]
fn an_empty_free_form_list_takes_a_named_key() {
    let mut value = Value::List(Vec::new());
    dynamic::set(&mut value, "level", &2).unwrap();
    assert_eq!(value.to_string(), r#"{"level": 2}"#);
}

#[test]
fn items_move_whole_or_not_at_all() {
    #[derive(Reflect)]
    struct Queue {
        #[anno(validate = |items: &Vec<u8>| if items[0] == 1 { Ok(()) } else { Err("1 comes first".to_owned()) })]
        items: Vec<u8>,
    }

    let mut queue = Queue { items: vec![1, 2, 3, 4] };
    let mut change = |index: Option<i64>, change| {
        let path: Vec<_> = [Segment::Name("items")].into_iter().chain(index.map(Segment::Index)).collect();
        (
            anno::__private::edit::edit(&mut queue, &path, 0, change, &Options::new()).is_ok(),
            queue.items.clone(),
        )
    };
    let [first, second] = &mut [Token::Int(9); 2];
    assert_eq!(change(Some(0), Change::Insert(first)), (false, vec![1, 2, 3, 4]));
    assert_eq!(change(Some(0), Change::Remove), (false, vec![1, 2, 3, 4]));
    assert_eq!(change(None, Change::Reorder(&[1, 2, 3, 0])), (false, vec![1, 2, 3, 4]));
    assert_eq!(change(None, Change::Reorder(&[0, 1, 1, 3])), (false, vec![1, 2, 3, 4]));
    assert_eq!(change(Some(1), Change::Insert(second)), (true, vec![1, 9, 2, 3, 4]));
    assert_eq!(change(Some(2), Change::Remove), (true, vec![1, 9, 3, 4]));
    assert_eq!(change(None, Change::Reorder(&[0, 2, 3, 1])), (true, vec![1, 3, 4, 9]));
}
