//! The worked example of an outside backend.

#[allow(dead_code, reason = "its `main` only runs as an example")]
#[path = "../../../examples/binary_format.rs"]
pub(crate) mod example;

use anno::conformance::{Backend, cases, check};
use anno::{Loaded, Options, ProblemKind, Reflect, Report, Value};
use example::{Replicate, from_bytes, to_bytes};

struct Binary;

impl Backend for Binary {
    type Data = Vec<u8>;

    fn write<T: Reflect>(&self, value: &T) -> Result<Vec<u8>, Report> {
        to_bytes(value)
    }

    fn read<T: Reflect>(&self, data: &Vec<u8>, options: &Options) -> Result<Loaded<T>, Report> {
        from_bytes(data, options)
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Account {
    level: u8,
    #[anno(@Replicate::Never)]
    password: String,
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(tag = "type")]
enum Peer {
    Player(Account),
    Bot {
        #[anno(@Replicate::Never, default = 7)]
        seed: u8,
    },
}

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
enum Message {
    Peers(Vec<Peer>),
    Pair(f32, Option<String>),
    Free(Value),
}

#[test]
fn it_conforms() {
    check(&Binary).unwrap();
}

#[test]
fn a_field_that_never_replicates_is_not_sent() {
    let peers = |password: &str, seed| {
        vec![Peer::Player(Account { level: 3, password: password.into() }), Peer::Bot { seed }]
    };
    let bytes = to_bytes(&peers("secret", 1)).unwrap();
    assert_eq!(
        bytes,
        b"\x08\x09\x06\x04type\x06\x06Player\x06\x05level\x03\x06\x0a\x09\x07\x03\x06\x03Bot\x0a\x0a"
    );
    assert_eq!(from_bytes::<Vec<Peer>>(&bytes, &Options::new()).unwrap().value, peers("", 7));
}

#[test]
fn data_that_is_cut_short_or_runs_on_is_an_error() {
    for case in cases() {
        let bytes = to_bytes(case.input()).unwrap();
        let longer = [&bytes[..], &[0]].concat();
        for damaged in (0..bytes.len()).map(|len| &bytes[..len]).chain([&longer[..]]) {
            let report = from_bytes::<Message>(damaged, &Options::new()).unwrap_err();
            assert_eq!(report.problems()[0].kind(), ProblemKind::Syntax, "{}: {report}", case.name());
        }
    }
}

#[test]
fn any_changed_byte_gives_a_value_or_a_report() {
    let account = Account { level: 200, password: String::new() };
    let bytes =
        to_bytes(&(vec![Peer::Player(account), Peer::Bot { seed: 1 }], 0.5_f32, String::from("type")))
            .unwrap();
    for at in 0..bytes.len() {
        for byte in (0..=12).chain([0x7f, 0x80, 0xff]) {
            let mut changed = bytes.clone();
            changed[at] = byte;
            if let Err(report) = from_bytes::<(Message, Message, Message)>(&changed, &Options::new()) {
                assert!(report.error_count() > 0, "no reason for {changed:?}");
            }
        }
    }
}

#[test]
fn the_guide_quotes_the_real_code() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let code = unindented(concat!(
        include_str!("../../../examples/binary_format.rs"),
        include_str!("binary_format.rs")
    ));
    let guide = unindented(include_str!("../../../docs/writing-a-backend.md"));
    let quotes: Vec<_> =
        guide.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!quotes.is_empty());
    for piece in quotes.iter().flat_map(|quote| quote.split("\n\n")) {
        assert!(code.contains(piece.trim()), "the guide has code that the example does not:\n{piece}");
    }
}
