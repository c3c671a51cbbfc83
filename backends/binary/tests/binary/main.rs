//! The binary format: conformance, changed types, hostile input and the frozen files of version 1.

mod changes;
mod hostile;
mod model;
mod version_1;

use anno::binary::{self, Packets};
use anno::conformance::{Backend, check};
use anno::{Loaded, Options, Reflect, Report, Value};
use model::{Number, Save};

struct Binary;

impl Backend for Binary {
    type Data = Vec<u8>;

    fn write<T: Reflect>(&self, value: &T) -> Result<Vec<u8>, Report> {
        binary::to_vec(value)
    }

    fn read<T: Reflect>(&self, data: &Vec<u8>, options: &Options) -> Result<Loaded<T>, Report> {
        binary::from_slice_with(data, options)
    }
}

/// Writes `old`, and reads that as a `New`.
fn convert<New: Reflect>(old: &impl Reflect) -> Result<New, String> {
    binary::from_slice(&binary::to_vec(old).unwrap()).map_err(|report| report.to_string())
}

#[test]
fn it_conforms() {
    check(&Binary).unwrap();
}

#[test]
fn every_shape_comes_back_and_dumps_as_a_text_format_would_write_it() {
    let save = model::save();
    assert_eq!(convert::<Save>(&save).unwrap(), save);
    let dump = convert::<Value>(&save).unwrap();
    assert_eq!(dump.to_string(), anno::value::to_value(&save).unwrap().to_string());
    assert_eq!(binary::to_vec(&save as &dyn anno::dynamic::Dynamic), binary::to_vec(&save));
}

#[test]
fn integer_and_string_keys_stay_distinct() {
    let keys = |value: Value| format!("{value}");
    for map in [[0, 1], [1, 2]].map(|keys| std::collections::BTreeMap::from(keys.map(|key| (key, true)))) {
        assert_eq!(keys(convert(&map).unwrap()), keys(anno::value::to_value(&map).unwrap()));
    }
    let mixed = Value::Map([(7.into(), 1.into()), ("8".into(), 2.into())].into());
    assert_eq!(keys(convert(&mixed).unwrap()), r#"{7: 1, "8": 2}"#);
}

#[test]
fn an_untagged_enum_keeps_its_variant_though_an_earlier_one_fits() {
    #[derive(Reflect, Debug, PartialEq)]
    #[anno(untagged)]
    enum Outer {
        Small(u8),
        Nested(Number),
        // This keeps the second value below from the quick way.
        Free(Value),
    }
    let values = vec![Outer::Nested(Number::Large(1)), Outer::Small(1), Outer::Free(Value::List(vec![]))];
    assert_eq!(convert::<Vec<Outer>>(&values).unwrap(), values);
    let values = Vec::from_iter(values.into_iter().rev());
    assert_eq!(convert::<Vec<Outer>>(&values).unwrap(), values);
    assert_eq!(convert::<Number>(&Number::Large(1)).unwrap(), Number::Large(1));
}

#[test]
fn the_writing_rules_refuse_what_would_not_read_back() {
    let refusal = |change: fn(&mut Save)| {
        let mut save = model::save();
        change(&mut save);
        let report = binary::to_vec(&save).unwrap_err();
        assert_eq!(report, anno::json::to_string(&save).unwrap_err());
        assert_eq!(report, Packets::new().write(&save).unwrap_err());
        report.problems()[0].path().to_string()
    };
    assert_eq!(refusal(|save| save.droids[0].at[1] = f32::NAN), "droids[0].at[1]");
    assert_eq!(refusal(|save| save.droids[0].drain.0 = f64::INFINITY), "droids[0].drain");
    assert_eq!(
        refusal(|save| save.droids[1].layers.0 = model::Layers::from_bits_retain(64)),
        "droids[1].layers"
    );
    assert_eq!(refusal(|save| _ = save.settings.others.insert("volume".into(), 1)), "settings.volume");
    assert!(
        refusal(|save| save.storage = (0..100).fold(1.into(), |inner, _| vec![inner].into()))
            .starts_with("storage[0]")
    );
}

#[test]
fn references_are_linked_and_checked() {
    let link = Options::new().link(true);
    let mut save = model::save();
    let loaded = binary::from_slice_with::<Save>(&binary::to_vec(&save).unwrap(), &link).unwrap().value;
    assert!(loaded.droids[0].holds.as_ref().unwrap().is_linked());
    save.droids[0].holds = Some(anno::Ref::new("cool"));
    let report = binary::from_slice_with::<Save>(&binary::to_vec(&save).unwrap(), &link).unwrap_err();
    assert_eq!(report.to_string(), r#"droids[0].holds: no item is named "cool"; did you mean "coal"?"#);
}

#[test]
fn a_packet_is_refused_by_a_side_whose_types_differ() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Move<T> {
        by: T,
    }
    #[derive(Reflect, Debug)]
    struct Renamed {
        to: u16,
    }
    let mut packets = Packets::<Move<u16>>::new();
    let packet = packets.write(&Move { by: 300 }).unwrap();
    assert_eq!(packet[4..], [0xac, 0x02]);
    assert_eq!(packets.read(&packet), Ok(Move { by: 300 }));
    assert!(
        Packets::<Move<u32>>::new().read(&packet).unwrap_err().to_string().contains("different versions")
    );
    assert!(Packets::<Renamed>::new().read(&packet).unwrap_err().to_string().contains("different versions"));

    // A bad packet does not spoil the next.
    assert!(packets.read(&packet[..5]).is_err() && packets.read(&packet[..2]).is_err());
    assert_eq!(packets.read(&packet), Ok(Move { by: 300 }));
}
