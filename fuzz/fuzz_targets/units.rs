//! Any amount that parses is finite, and any finite amount prints so that it parses back.
#![no_main]

use anno::units::Watts;

libfuzzer_sys::fuzz_target!(|input: (f64, &str)| {
    let parsed = input.1.parse::<Watts>().ok();
    assert!(parsed.is_none_or(|watts| watts.0.is_finite()));
    for watts in parsed.into_iter().chain([Watts(input.0)]) {
        assert_eq!(watts.to_string().parse().ok(), watts.0.is_finite().then_some(watts));
    }
});
