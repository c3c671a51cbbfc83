use anno::UnknownKeys;

use super::*;

#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged, rename_all = "snake_case")]
enum Sound {
    Silent,
    Volume(u8),
    Ambient {
        mood: Option<String>,
    },
    File {
        #[anno(required)]
        file: String,
        #[anno(required)]
        volume: u8,
        #[anno(required)]
        pitch: u8,
    },
    Variations(Vec<Sound>),
}

#[test]
fn the_first_variant_that_fits_wins() {
    reads(&[lua("'silent'"), json(r#""silent""#)], Sound::Silent);
    reads(&[lua("6 / 2"), json("3.0")], Sound::Volume(3));
    reads(&[lua("{}"), json("{}"), json("[]")], Sound::Ambient { mood: None });
    let variations = Sound::Variations(vec![Sound::Volume(1), Sound::Variations(vec![Sound::Silent])]);
    reads(&[lua("{1, {'silent'}}"), json(r#"[1, ["silent"]]"#)], variations);
}

#[test]
fn a_variant_with_no_warning_beats_an_earlier_one_with_some() {
    let options = Options::new().unknown_keys(UnknownKeys::Warn);
    let file = Sound::File { file: "a".into(), volume: 1, pitch: 2 };
    let loaded = lua("{file = 'a', volume = 1, pitch = 2}").read_with::<Sound>(&options).unwrap();
    assert_eq!((&loaded.value, loaded.warnings.is_empty()), (&file, true));
    let loaded = lua("{file = 'a', volume = 1, pitch = 2, echo = 3}").read_with::<Sound>(&options).unwrap();
    assert_eq!((&loaded.value, lines(&loaded.warnings)), (&file, vec!["echo: unknown key".into()]));
}

#[test]
fn the_closest_variant_gives_the_errors() {
    refuses::<Sound>(&[lua("300"), json("300")], &["expected an integer from 0 to 255, found 300"]);
    refuses::<Sound>(
        &[lua("'silnet'"), json(r#""silnet""#)],
        &[r#"unknown name "silnet"; did you mean "silent"?"#],
    );
    let inputs =
        [lua("{file = 1, pitch = 1, volume = true}"), json(r#"{"file": 1, "pitch": 1, "volume": true}"#)];
    refuses::<Sound>(
        &inputs,
        &["file: expected a string, found 1", "volume: expected an integer, found true"],
    );
    refuses::<Sound>(&[lua("{1, {{mood = 1}}}")], &["[2][1].mood: expected a string, found 1"]);
}

#[test]
fn the_closest_variant_is_the_one_that_knows_the_keys() {
    let [pitch, volume] = ["pitch", "volume"].map(|key| format!("{key}: this required field is missing"));
    refuses::<Sound>(&[lua("{file = 'a'}"), json(r#"{"file": "a"}"#)], &[&pitch, &volume]);
    let misspelt = [
        r#"fiel: unknown key; did you mean "file"?"#,
        "file: this required field is missing",
        &pitch,
        &volume,
    ];
    refuses::<Sound>(&[lua("{fiel = 'a'}")], &misspelt);
}

#[test]
fn a_type_that_no_variant_takes_lists_them_all() {
    let message = r#"expected "silent", an integer, a table with named fields or a list, found true"#;
    refuses::<Sound>(&[lua("true"), json("true")], &[message]);
    let message = r#"expected a table with the one key "Only" or a table with named fields, found a list"#;
    refuses::<Untagged<u8>>(&[lua("{1}"), json("[1]")], &[message]);
}

/// Each variant reads all that is below it before it can fail.
#[derive(Reflect, Debug, PartialEq)]
#[anno(untagged)]
enum Tower {
    Flag(#[anno(required)] Box<Tower>, #[anno(required)] bool),
    Text(#[anno(required)] Box<Tower>, #[anno(required)] String),
    Number(#[anno(required)] Box<Tower>, #[anno(required)] u8),
    Top(u8),
}

/// Far below the 2^40 values that trying every combination would visit.
const POLYNOMIAL: Options = Options::new().max_values(40_000);

#[test]
fn nested_unions_take_polynomial_time() {
    on_stack(2, || {
        let towers = |top| [lua(&nest(40, "{", top, ", 7}")), json(&nest(40, "[", top, ", 7]"))];
        let expected = (0..40).fold(Tower::Top(1), |below, _| Tower::Number(Box::new(below), 7));
        for input in towers("1") {
            assert_eq!(input.read_with::<Tower>(&POLYNOMIAL).unwrap().value, expected);
        }
        for (input, step) in towers("300").iter().zip(["[1]", "[0]"]) {
            let message = format!("{}: expected an integer from 0 to 255, found 300", step.repeat(40));
            assert_eq!(lines(&input.report::<Tower>(&POLYNOMIAL)), [message]);
        }
    });
}

#[test]
fn nested_unions_that_fit_no_variant_at_all_take_polynomial_time() {
    #[derive(Reflect, Debug)]
    #[anno(untagged)]
    enum Either {
        Left(Box<Named<Either>>),
        Right(Box<Named<Either>>),
    }
    on_stack(2, || {
        for input in [
            lua(&nest(40, "{Only = ", "1", ", z = 1}")),
            json(&nest(40, r#"{"Only": "#, "1", r#", "z": 1}"#)),
        ] {
            let report = input.report::<Either>(&POLYNOMIAL);
            assert_eq!(
                lines(&report),
                [r#"expected a table with the one key "Only", found a table with named keys"#]
            );
        }
    });
}

#[test]
fn nested_single_or_lists_take_polynomial_time() {
    #[derive(Reflect, Debug)]
    #[anno(positional)]
    struct Layers {
        #[anno(single_or_list)]
        layers: Vec<Layers>,
    }
    on_stack(2, || {
        for input in [lua(&nest(40, "{", "true", "}")), json(&nest(40, "[", "true", "]"))] {
            let report = input.report::<Layers>(&POLYNOMIAL);
            assert_eq!(
                report.problems()[0].message(),
                "expected a table of named or listed fields, found true"
            );
        }
    });
}
