//! The standard library's types, and glam's matrices.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::num::{NonZeroI8, NonZeroU8, NonZeroU32, NonZeroU128, Saturating, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::Duration;

use glam::{
    Affine2, Affine3, Affine3A, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, Mat2, Mat3, Mat3A, Mat4,
};

use super::*;

fn duration(text: &str) -> Duration {
    value::from_value(&text.into()).unwrap()
}

#[test]
fn a_duration_is_exact_text() {
    is_written(Duration::ZERO, r#""0s""#);
    is_written(Duration::from_millis(1500), r#""1.5s""#);
    is_written(Duration::from_millis(250), r#""250ms""#);
    is_written(Duration::from_nanos(1001), r#""1.001us""#);
    is_written(Duration::from_nanos(10), r#""10ns""#);
    is_written(Duration::from_secs(600), r#""600s""#);
    is_written(Duration::MAX, r#""18446744073709551615.999999999s""#);
    is_written(
        BTreeMap::from([(Duration::from_secs(10), 1), (Duration::from_secs(9), 2)]),
        r#"{"9s":2,"10s":1}"#,
    );
    counts_as(Duration::from_millis(1500), (1_u64, 500_000_000_u32));

    let spellings =
        [("0.3s", 300), (" 250 ms ", 250), (".5s", 500), ("2.s", 2000), ("1000µs", 1), ("1000μs", 1)];
    let compound = [
        ("1m30s", 90_000),
        ("1h 30min", 5_400_000),
        ("0.5d", 43_200_000),
        ("1.00000000000000000000000s", 1000),
    ];
    for (text, milliseconds) in spellings.into_iter().chain(compound) {
        assert_eq!(duration(text), Duration::from_millis(milliseconds), "{text}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let it = Duration::new(
            random.u64(..) >> random.u32(..64) >> 1,
            random.u32(..1_000_000_000) >> random.u32(..30),
        );
        assert_eq!(value::from_value(&value::to_value(&it).unwrap()), Ok(it));
    }
}

#[test]
fn a_bad_duration_says_why() {
    let advice = "write a number like 1.5, then ns, us, ms, s, min, h or d";
    let mut cases = ["", "5", "s", ".s", "1,5s", "1.2.3s", "5S", "5sec", "1e3s", "1:30", "1m30"]
        .map(|text| (text, advice))
        .to_vec();
    cases.extend([
        ("-1s", "a duration cannot be negative"),
        ("0.5ns", "a duration is a whole number of nanoseconds"),
        ("0.0000000000000000000000000000000000000000001d", "a duration is a whole number of nanoseconds"),
        ("1s 1s", "write each unit once, with the largest first"),
        ("18446744073709551616s", "this is longer than any duration can be"),
        ("99999999999999999999999999999999999999999d", "this is longer than any duration can be"),
    ]);
    for (text, reason) in cases {
        let message = format!(r#"expected a string such as "1.5s", found "{text}": {reason}"#);
        assert_eq!(refusal::<Duration>(&format!("{text:?}")), message);
    }
    assert_eq!(refusal::<Duration>("1.5"), r#"expected a string such as "1.5s", found 1.5"#);
}

#[test]
fn a_path_is_its_text() {
    is_written(PathBuf::from("art/é.png"), r#""art/é.png""#);
    counts_as(PathBuf::from("art//a.png"), String::from("art//a.png"));
    // `Path` orders these the other way round.
    let names = ["a-b", "a/b"];
    is_written(BTreeSet::from(names.map(PathBuf::from)), r#"["a-b","a/b"]"#);
    counts_as(
        BTreeMap::from(names.map(|name| (PathBuf::from(name), 1))),
        BTreeMap::from(names.map(|name| (String::from(name), 1))),
    );
}

#[test]
#[cfg(unix)]
fn a_path_that_is_no_text_is_never_written() {
    use std::os::unix::ffi::OsStrExt;
    let mut held = Holder { it: PathBuf::from(std::ffi::OsStr::from_bytes(b"caf\xe9")) };
    let message = "it: this path is not valid UTF-8, so it cannot be written";
    assert_eq!(json::to_string(&held).unwrap_err().to_string(), message);
    assert_eq!(value::to_value(&held).unwrap_err().to_string(), message);
    assert!(run(&mut held, "return v.it").unwrap_err().to_string().contains("not valid UTF-8"));
    assert!(json::to_string(&BTreeMap::from([(held.it, 1)])).is_err());
}

#[test]
fn numbers_in_wrappers_are_plain_numbers() {
    let (three, minus_three) = (NonZeroU8::new(3).unwrap(), NonZeroI8::new(-3).unwrap());
    is_written((three, minus_three, Wrapping(255_u8), Saturating(-1_i16)), "[3,-3,255,-1]");
    is_written(BTreeMap::from([(three, Wrapping(1_u8))]), r#"{"3":1}"#);
    counts_as(
        (three, minus_three, NonZeroU128::MAX, Wrapping(2_u32), Saturating(-1_i16)),
        (3_u8, -3_i8, u128::MAX, 2_u32, -1_i16),
    );
    assert_eq!(refusal::<NonZeroU8>("0"), "expected an integer from 1 to 255, found 0");
    assert_eq!(refusal::<NonZeroI8>("0"), "expected an integer other than 0, found 0");
    assert_eq!(refusal::<Wrapping<u8>>("256"), "expected an integer from 0 to 255, found 256");
    assert_eq!(refusal::<Saturating<u8>>("256"), "expected an integer from 0 to 255, found 256");
}

#[test]
fn attributes_reach_the_number_inside() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Stack {
        #[anno(lenient, range = ..=10)]
        size: Option<NonZeroU8>,
        #[anno(range = 2..5)]
        phase: Wrapping<u8>,
        #[anno(lenient)]
        levels: Range<u8>,
    }
    let stack: Stack = json::from_str(r#"{"size": "7", "phase": 2, "levels": ["1", 3]}"#).unwrap();
    assert_eq!(stack, Stack { size: NonZeroU8::new(7), phase: Wrapping(2), levels: 1..3 });
    assert_eq!(refusal::<Stack>(r#"{"size": 11}"#), "size: expected a number of at most 10, found 11");
    assert_eq!(
        refusal::<Stack>(r#"{"phase": 5}"#),
        "phase: expected a number of at least 2 and below 5, found 5"
    );
}

#[test]
fn a_range_is_its_two_ends() {
    is_written(1_u8..5, r#"{"start":1,"end":5}"#);
    is_written(Duration::ZERO..=Duration::from_secs(2), r#"{"start":"0s","end":"2s"}"#);
    counts_as((1_u8..5, 0.5_f32..=2.0), (1_u8, 5_u8, 0.5_f32, 2.0_f32));
    assert_eq!(json::from_str("[1, 5]"), Ok(1_u8..=5));
    assert_eq!(refusal::<Range<u8>>(r#"{"start": 1}"#), "end: this required field is missing");
}

#[test]
fn a_result_is_an_enum() {
    #[derive(Reflect)]
    enum Derived {
        Ok(u8),
        Err(String),
    }
    is_written([Ok(1_u8), Err(String::from("no"))], r#"[{"Ok":1},{"Err":"no"}]"#);
    counts_as([Ok(1_u8), Err(String::from("no"))], [Derived::Ok(1), Derived::Err("no".into())]);
    assert_eq!(refusal::<Result<u8, u8>>(r#"{"ok": 1}"#), r#"ok: unknown name "ok"; did you mean "Ok"?"#);
}

#[test]
fn a_marker_is_never_written() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Handle {
        index: u8,
        marker: PhantomData<std::fs::File>,
    }
    is_written(Handle { index: 1, marker: PhantomData }, r#"{"index":1}"#);
    is_written((1_u8, PhantomData::<str>), "[1,null]");
    counts_as(PhantomData::<str>, None::<u8>);
    assert!(refusal::<Handle>(r#"{"marker": 1}"#).starts_with("marker: expected"));
}

#[test]
fn a_matrix_is_its_columns() {
    fn counting<T: From<u8>, const N: usize>() -> [T; N] {
        std::array::from_fn(|index| (index as u8).into())
    }
    macro_rules! each {
        ($($ty:ident),*) => {$({
            let it = $ty::from_cols_array(&counting());
            is_written(it, &json::to_string(&it).unwrap());
            counts_as(it, it.to_cols_array());
        })*};
    }
    each!(Mat2, Mat3, Mat3A, Mat4, DMat2, DMat3, DMat4, Affine2, Affine3, Affine3A, DAffine2, DAffine3);
    is_written(DQuat::IDENTITY, r#"{"x":0.0,"y":0.0,"z":0.0,"w":1.0}"#);
    is_written(
        Mat2::from_cols_array(&counting()),
        r#"{"x_axis":{"x":0.0,"y":1.0},"y_axis":{"x":2.0,"y":3.0}}"#,
    );
    assert_eq!(json::from_str("[[[0, 1], [2, 3]], [4, 5]]"), Ok(Affine2::from_cols_array(&counting())));
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Turret {
    reload: Duration,
    sprite: PathBuf,
    #[anno(required)]
    barrels: NonZeroU32,
    shots: Wrapping<u8>,
    reach: Range<f32>,
    #[anno(required)]
    damage: RangeInclusive<u8>,
    #[anno(required)]
    last: Result<u8, String>,
    pose: Affine2,
    marker: PhantomData<u8>,
}

fn turret() -> Turret {
    json::from_str(r#"{"reload": "1s", "barrels": 1, "damage": [1, 2], "last": {"Ok": 1}}"#).unwrap()
}

const CHANGES: [&str; 8] = [
    r#"reload: "1s" -> "250ms""#,
    r#"sprite: "" -> "a.png""#,
    "barrels: 1 -> 2",
    "shots: 0 -> 255",
    "reach.start: 0.0 -> 0.5",
    "damage.end: 2 -> 9",
    "last.Ok: 1 -> 7",
    "pose.matrix2.y_axis.x: 0.0 -> 3.0",
];

#[test]
fn a_view_reads_and_changes_each() {
    let mut changed = turret();
    let script = "assert(v.reload == '1s' and v.barrels == 1 and v.damage['end'] == 2 and v.marker == nil)
        assert(v.sprite == '' and v.shots == 0 and v.last.Ok == 1 and v.pose.matrix2.x_axis.x == 1)
        v.reload = '0.25s'; v.sprite = 'a.png'; v.barrels = 2; v.shots = 255
        v.reach.start = 0.5; v.damage['end'] = 9; v.last.Ok = 7; v.pose.matrix2.y_axis.x = 3";
    run(&mut changed, script).unwrap();
    assert_eq!(differences(&turret(), &changed), CHANGES);

    let before = changed.clone();
    for bad in
        ["v.reload = true", "v.reload = '-1s'", "v.barrels = 0", "v.shots = 256", "v.damage.start = 'a'"]
    {
        assert!(run(&mut changed, bad).is_err(), "{bad}");
    }
    assert_eq!(changed, before);
}

#[test]
fn a_patch_changes_each_or_none() {
    let patch = r#"{"reload": "250ms", "sprite": "a.png", "shots": 255, "reach": {"start": 0.5}, "damage": {"end": 9},
        "last": {"Ok": 7}, "pose": {"matrix2": {"y_axis": {"x": 3}}}, "barrels": 2}"#;
    let mut changed = turret();
    assert!(json::patch(&mut changed, &patch.replace("\"barrels\": 2", "\"barrels\": 0")).is_err());
    assert_eq!(changed, turret());
    json::patch(&mut changed, patch).unwrap();
    assert_eq!(differences(&turret(), &changed), CHANGES);
}
