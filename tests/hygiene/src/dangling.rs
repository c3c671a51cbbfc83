//! Built alone, this package has no `std` and so cannot catch a panic, as under `panic = "abort"`.

use alloc::{string::ToString, vec::Vec};

use reflection::value::{from_value_with, to_value};
use reflection::{Options, Prototypes, Ref, Reflect, Report};

#[derive(Reflect, Debug)]
#[anno(crate = reflection, validate = starts_free)]
struct Data {
    cost: Prototypes<u8>,
    start: Vec<Ref<u8>>,
}

fn starts_free(data: &Data) -> Result<(), &'static str> {
    #[allow(clippy::indexing_slicing, reason = "this is what is tested")]
    data.start.iter().all(|name| data.cost[name] == 0).then_some(()).ok_or("the start is not free")
}

#[test]
fn a_linked_read_checks_names_before_a_validator_follows_them() -> Result<(), Report> {
    let read = |name: &str| {
        let data =
            Data { cost: [("axe", 0), ("saw", 5)].into_iter().collect(), start: [Ref::new(name)].into() };
        let read = from_value_with::<Data>(&to_value(&data)?, &Options::new().link(true));
        Ok::<_, Report>(read.map(|it| it.value.start.iter().all(Ref::is_linked)).map_err(|it| it.to_string()))
    };
    assert_eq!(read("axe")?, Ok(true));
    assert_eq!(read("saw")?, Err("the start is not free".into()));
    assert_eq!(read("drill")?, Err(r#"start[0]: no cost is named "drill""#.into()));
    Ok(())
}
