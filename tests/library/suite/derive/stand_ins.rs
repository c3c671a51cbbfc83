//! Types that backends see in place of others.

use anno::dynamic::visit_fields_mut;
use anno::{Prototypes, Ref, Reflect, StandIn};

/// Holds less than the millisecond count that it stands in for.
#[derive(Reflect)]
struct WholeSeconds {
    seconds: u32,
    spell: Option<Ref<u8>>,
}

impl StandIn<u64> for WholeSeconds {
    fn from_real(milliseconds: &u64) -> Self {
        Self { seconds: (milliseconds / 1000) as u32, spell: None }
    }

    fn into_real(self) -> Result<u64, String> {
        Ok(u64::from(self.seconds) * 1000)
    }
}

#[derive(Reflect)]
struct Timer {
    #[anno(with = WholeSeconds)]
    left: u64,
    spells: Prototypes<u8>,
}

#[test]
fn a_lossy_stand_in_that_is_left_alone_changes_nothing() {
    let mut timer = Timer { left: 1500, spells: Prototypes::new() };
    visit_fields_mut(&mut timer, &mut |_, _| {}).unwrap();
    anno::link(&mut timer).unwrap();
    assert_eq!(timer.left, 1500);

    visit_fields_mut(&mut timer, &mut |_, value| {
        value.downcast_mut::<WholeSeconds>().into_iter().for_each(|time| time.seconds += 1);
    })
    .unwrap();
    assert_eq!(timer.left, 2000);
}
