//! The conformance suite, through each format.

use anno::conformance::{Backend, check};
use anno::serde::{from_deserializer, serialize};
use anno::{Loaded, Options, Reflect, Report};

enum Format {
    Ron,
    MessagePack,
    Json,
}

impl Backend for Format {
    type Data = Vec<u8>;

    fn write<T: Reflect>(&self, value: &T) -> Result<Vec<u8>, Report> {
        let (mut bytes, mut text) = (Vec::new(), String::new());
        let ron = ron::Options::default().without_recursion_limit();
        let message = match self {
            Self::Ron => serialize(value, &mut ron::Serializer::with_options(&mut text, None, &ron).unwrap())
                .map_err(|error| error.to_string()),
            Self::MessagePack => serialize(value, &mut rmp_serde::Serializer::new(&mut bytes))
                .map_err(|error| error.to_string()),
            Self::Json => serialize(value, &mut serde_json::Serializer::new(&mut bytes))
                .map_err(|error| error.to_string()),
        };
        message.map(|()| [bytes, text.into()].concat()).map_err(|message| report_in(&message))
    }

    fn read<T: Reflect>(&self, data: &Vec<u8>, options: &Options) -> Result<Loaded<T>, Report> {
        let ron = ron::Options::default().without_recursion_limit();
        match self {
            Self::Ron => from_deserializer(
                &mut ron::Deserializer::from_bytes_with_options(data, &ron).unwrap(),
                options,
            ),
            Self::MessagePack => {
                from_deserializer(&mut rmp_serde::Deserializer::from_read_ref(data), options)
            }
            Self::Json => from_deserializer(&mut serde_json::Deserializer::from_slice(data), options),
        }
    }
}

/// A serializer's error holds the report only as its text, "path: message".
fn report_in(message: &str) -> Report {
    let (path, message) = message.split_once(": ").unwrap();
    Report::from(anno::Problem::new(anno::ProblemKind::Unwritable, message)).under(&path.parse().unwrap())
}

#[test]
fn ron_conforms() {
    check(&Format::Ron).unwrap();
}

#[test]
fn message_pack_conforms() {
    check(&Format::MessagePack).unwrap();
}

#[test]
fn serde_json_conforms() {
    check(&Format::Json).unwrap();
}
