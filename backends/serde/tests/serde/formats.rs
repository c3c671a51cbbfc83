//! What is particular to one format, or to standing inside a serde type.

use std::collections::BTreeMap;

use anno::serde::from_deserializer;
use anno::{Options, ProblemKind, Reflect, Value};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(transparent, bound = "")]
struct Through<T: Reflect>(#[serde(with = "anno::serde")] T);

#[derive(Reflect, Debug, PartialEq)]
struct Spell {
    element: Option<Element>,
    #[anno(default = Some(3), range = 1..=9)]
    level: Option<u8>,
}

#[derive(Reflect, Debug, PartialEq)]
enum Element {
    Fire,
    Ice,
}

fn read_message_pack<T: Reflect>(bytes: &[u8], options: &Options) -> Result<T, anno::Report> {
    from_deserializer(&mut rmp_serde::Deserializer::from_read_ref(bytes), options).map(|loaded| loaded.value)
}

#[test]
fn the_formats_error_holds_every_problem() {
    let error = ron::from_str::<Through<Spell>>(r#"Spell(elemnt: "Ice", level: Some(10))"#).unwrap_err();
    let message = error.to_string();
    assert!(message.contains(r#"elemnt: unknown key; did you mean "element"?"#), "{message}");
    assert!(message.contains("level: expected a number from 1 to 9, found 10"), "{message}");
}

#[test]
fn a_bare_name_in_ron_is_not_taken_for_none() {
    for text in ["(element: Fire)", "(element: Some(Fire))"] {
        let message = ron::from_str::<Through<Spell>>(text).unwrap_err().to_string();
        assert!(message.contains("found a bare name or (); in RON, write a name in quotes"), "{message}");
    }
    let Through(spell) = ron::from_str(r#"(element: Some("Fire"), level: None)"#).unwrap();
    assert_eq!(Spell { element: Some(Element::Fire), level: None }, spell);
}

#[test]
fn a_format_with_no_null_does_not_drop_one() {
    assert!(toml::to_string(&Through(Spell { element: None, level: None })).is_err());
    assert_eq!(toml::to_string(&Through(Spell { element: None, level: Some(1) })).unwrap(), "level = 1\n");
}

#[test]
fn a_formats_private_wrapping_is_taken_off() {
    let Through(dates) = toml::from_str::<Through<BTreeMap<String, String>>>("born = 1979-05-27").unwrap();
    assert_eq!(dates["born"], "1979-05-27");

    // This is how serde_json gives `[1.5]` once its `arbitrary_precision` is on.
    let mut json = serde_json::Deserializer::from_str(r#"[{"$serde_json::private::Number": "1.5"}]"#);
    assert_eq!(
        from_deserializer::<[f32; 1], _>(&mut json, &Options::new().max_depth(1)).unwrap().value,
        [1.5]
    );
}

#[test]
fn a_format_that_does_not_describe_itself_is_told_so() {
    let bytes = postcard::to_allocvec(&Through(Spell { element: None, level: Some(1) })).unwrap();
    assert!(postcard::from_bytes::<Through<Spell>>(&bytes).is_err());
    let report =
        from_deserializer::<Spell, _>(&mut postcard::Deserializer::from_bytes(&bytes), &Options::new());
    assert!(report.unwrap_err().to_string().starts_with("anno reads only self-describing formats"));
}

#[test]
fn a_formats_own_error_comes_through_unchanged() {
    let text = "{\"level\":\n  1 2}";
    let error = serde_json::from_str::<Through<Spell>>(text).unwrap_err();
    assert_eq!(error.to_string(), serde_json::from_str::<serde_json::Value>(text).unwrap_err().to_string());
}

#[test]
fn a_key_that_is_given_twice_is_found() {
    let message =
        serde_json::from_str::<Through<Spell>>(r#"{"level": 1, "level": 2}"#).unwrap_err().to_string();
    assert!(message.contains(r#""level" is given twice"#), "{message}");
    assert!(ron::from_str::<Through<BTreeMap<u8, u8>>>("{1: 1, 1: 2}").is_err());
}

#[test]
fn message_packs_bytes_and_keys_of_any_type_are_read() {
    let options = Options::new();
    assert_eq!(read_message_pack::<Vec<u8>>(&[0xc4, 2, 7, 8], &options).unwrap(), [7, 8]);
    assert_eq!(read_message_pack::<BTreeMap<bool, u8>>(&[0x81, 0xc3, 1], &options).unwrap()[&true], 1);
    let report = read_message_pack::<Value>(&[0x81, 0x91, 1, 2], &options).unwrap_err();
    assert!(report.to_string().contains("a table cannot be a key"), "{report}");
}

#[test]
fn hostile_input_meets_a_limit() {
    let kind =
        |bytes: &[u8], options| read_message_pack::<Value>(bytes, &options).unwrap_err().problems()[0].kind();
    assert_eq!(kind(&[0x91; 100_000], Options::new()), ProblemKind::Limit);
    assert_eq!(kind(&[0x81; 100_000], Options::new()), ProblemKind::Limit);
    assert_eq!(
        kind(&[0x91; 100_000], Options::new().max_depth(usize::MAX).max_stack(50_000)),
        ProblemKind::Limit
    );
    // A list that claims four billion items.
    assert_eq!(kind(&[0xdd, 0xff, 0xff, 0xff, 0xff, 1], Options::new()), ProblemKind::Syntax);

    let endless = serde::de::value::SeqDeserializer::<_, serde::de::value::Error>::new(0_u64..);
    let report = from_deserializer::<Vec<u64>, _>(endless, &Options::new().max_values(1000)).unwrap_err();
    assert!(report.to_string().contains("limit of 1000 values"), "{report}");
}

#[test]
fn input_that_was_cut_at_a_limit_never_passes_for_whole() {
    #[derive(Reflect, Debug)]
    #[anno(allow_unknown)]
    struct Loose {
        level: u8,
    }
    let mut json =
        serde_json::Deserializer::from_str(r#"{"note": "a long text that no field reads", "level": 2}"#);
    let report = from_deserializer::<Loose, _>(&mut json, &Options::new().max_memory(20)).unwrap_err();
    assert_eq!(report.to_string(), "the input passes a limit (max_memory)");
}
