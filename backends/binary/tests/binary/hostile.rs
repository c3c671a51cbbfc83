//! Input that is cut, damaged or made up.

use anno::{Options, ProblemKind, Prototypes, Reflect, Value, binary};

use crate::model::{self, Save};

/// A file with these listed types, the first of which has the reference 15, and then the root and the value.
fn file(types: &[&[u8]], rest: &[u8]) -> Vec<u8> {
    [b"\x89ANNO\x01".as_slice(), &[types.len() as u8], &types.concat(), rest].concat()
}

fn refusal<T: Reflect>(bytes: &[u8], options: Options) -> (ProblemKind, String) {
    let report = binary::from_slice_with::<T>(bytes, &options).err().unwrap();
    (report.problems()[0].kind(), report.to_string())
}

#[test]
fn a_file_that_is_not_one_names_the_cause() {
    let message = |bytes: &[u8]| refusal::<Value>(bytes, Options::new()).1;
    assert_eq!(message(b""), "the file is empty");
    assert_eq!(message(b"{}"), "this is not a file in anno's binary format");
    assert!(message(b"\x89ANNO\x02").starts_with("this file has version 2 of anno's binary format"));
    assert_eq!(message(&file(&[], &[15])), "the file's list of types is damaged or cut short");
    assert_eq!(message(&file(&[], &[1, 1, 0])), "more bytes follow the value");
    assert_eq!(message(&file(&[&[3, 1]], &[15, 2, 1, 7])), "[1]: the data is damaged or cut short here");
}

#[test]
fn a_file_cut_anywhere_is_a_syntax_error() {
    let bytes = binary::to_vec(&model::save()).unwrap();
    for len in 0..bytes.len() {
        assert_eq!(refusal::<Save>(&bytes[..len], Options::new()).0, ProblemKind::Syntax, "{len}");
        assert_eq!(refusal::<Value>(&bytes[..len], Options::new()).0, ProblemKind::Syntax, "{len}");
    }
}

/// The typed read mostly takes the quick way, and a `Value` never does.
#[test]
fn damage_never_panics_and_the_quick_way_takes_nothing_that_the_rules_refuse() {
    let (bytes, mut random, mut accepted) =
        (binary::to_vec(&model::save()).unwrap(), fastrand::Rng::with_seed(1), 0);
    let options = Options::new().max_values(2000);
    for _ in 0..4000 {
        let mut damaged = bytes.clone();
        for _ in 0..random.usize(1..3) {
            damaged[random.usize(..bytes.len())] =
                if random.bool() { random.u8(..) } else { random.u8(..40) };
        }
        let dump = binary::from_slice_with::<Value>(&damaged, &options);
        let Ok(typed) = binary::from_slice_with::<Save>(&damaged, &options) else { continue };
        let by_rules: Save = anno::value::from_value(&dump.unwrap().value).unwrap();
        // An untagged variant is lost in a `Value`, so the two are compared as they are written.
        assert_eq!(anno::json::to_string(&typed.value), anno::json::to_string(&by_rules));
        accepted += 1;
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_false_length_allocates_nothing() {
    const HUGE: [u8; 5] = [0xff, 0xff, 0xff, 0xff, 0x07];
    let peak = |read: &dyn Fn() -> bool| allocation_counter::measure(|| assert!(read())).bytes_max;
    let list = file(&[&[3, 5]], &[&[15], &HUGE[..]].concat());
    let map = file(&[&[6, 14, 5]], &[&[15], &HUGE[..]].concat());
    assert!(peak(&|| binary::from_slice::<Vec<u64>>(&list).is_err()) < 10_000);
    assert!(peak(&|| binary::from_slice::<Prototypes<u64>>(&map).is_err()) < 10_000);
    assert!(
        peak(&|| binary::from_slice::<String>(&file(&[], &[&[14], &HUGE[..]].concat())).is_err()) < 10_000
    );
    assert!(peak(&|| binary::from_slice::<Value>(&[b"\x89ANNO\x01", &HUGE[..]].concat()).is_err()) < 10_000);
    assert!(peak(&|| binary::from_slice::<Value>(&file(&[&[7], &HUGE], &[])).is_err()) < 10_000);
}

#[test]
fn types_that_take_no_bytes_meet_the_limits() {
    #[derive(Reflect)]
    struct Node {
        a: Option<Box<Node>>,
    }
    // A record that holds itself, and an array of 2^28 empty tuples.
    let endless = file(&[&[7, 1, 1, b'a', 15, 0]], &[15]);
    assert_eq!(refusal::<Value>(&endless, Options::new()).0, ProblemKind::Limit);
    assert_eq!(refusal::<Node>(&endless, Options::new()).0, ProblemKind::Limit);
    assert_eq!(
        refusal::<Node>(&endless, Options::new().max_depth(usize::MAX).max_stack(200_000)).0,
        ProblemKind::Limit
    );
    let wide = file(&[&[4, 0x80, 0x80, 0x80, 0x80, 1, 16], &[5, 0]], &[15]);
    assert_eq!(refusal::<Vec<()>>(&wide, Options::new().max_values(1000)).0, ProblemKind::Limit);
    // An option that holds itself.
    assert_eq!(
        refusal::<Value>(&file(&[&[2, 15]], &[&[15], &[1; 100_000][..]].concat()), Options::new()).0,
        ProblemKind::Syntax
    );
}

#[test]
fn the_limits_are_those_of_json() {
    type Data = Vec<(String, Vec<Option<Box<u64>>>)>;
    let data: Data = vec![("text".into(), vec![Some(1.into()), None]); 3];
    let (bytes, json) = (binary::to_vec(&data).unwrap(), anno::json::to_string(&data).unwrap());
    for limit in [Options::max_depth, Options::max_values, Options::max_memory] {
        for options in (0..300).map(|amount| limit(Options::new(), amount)) {
            let is_read = binary::from_slice_with::<Data>(&bytes, &options).is_ok();
            assert_eq!(is_read, anno::json::from_str_with::<Data>(&json, &options).is_ok(), "{options:?}");
        }
    }
}
