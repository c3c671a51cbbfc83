//! `Reflect` written by hand, and badly. It is safe code, so it may get errors but nothing worse.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anno::__private::{Mode, Reader, View};
use anno::Reflect;
use anno::lua::mlua::Lua;
use anno::shape::Shape;
use anno::visit::{Visit, Visitor};

use super::{Part, meddling};

/// Shows its visitor this many values, and reads that many.
struct Repeats<const TIMES: usize>;

impl<const TIMES: usize> Reflect for Repeats<TIMES> {
    const SHAPE: &'static Shape = u8::SHAPE;

    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        for _ in 0..TIMES {
            // A panic leaves the tables open that were being read.
            drop(catch_unwind(AssertUnwindSafe(|| Part::__read(reader, mode))));
        }
        Some(Self)
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        (0..TIMES).for_each(|_| vec![f64::MIN].visit(visitor));
    }

    fn __view(&self) -> View<'_> {
        View::None
    }
}

/// Leaves a list open, by catching a panic from its items.
struct Unclosed;

impl Reflect for Unclosed {
    const SHAPE: &'static Shape = u8::SHAPE;

    fn __read(_: &mut Reader<'_>, _: Mode) -> Option<Self> {
        None
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        let items = (0..1).map(|_| -> &u8 { std::panic::resume_unwind(Box::new(())) });
        drop(catch_unwind(AssertUnwindSafe(|| visitor.list(Self::SHAPE, items))));
    }

    fn __view(&self) -> View<'_> {
        View::None
    }
}

#[test]
fn a_visit_that_is_not_one_value_is_an_error() {
    let lua = Lua::new();
    for written in [
        anno::lua::to_value(&lua, &Vec::from_iter((0..2000).map(|_| vec![Repeats::<0>]))),
        anno::lua::to_value(&lua, &Repeats::<0>),
        anno::lua::to_value(&lua, &Repeats::<2>),
        anno::lua::to_value(&lua, &(Repeats::<2>, Repeats::<0>)),
        anno::lua::to_value(&lua, &std::collections::BTreeMap::from([(1, Repeats::<0>), (2, Repeats::<0>)])),
        anno::lua::to_value(&lua, &[Unclosed, Unclosed]),
    ] {
        assert!(written.unwrap_err().to_string().contains("exactly one value"));
    }
    assert!(anno::lua::to_value(&lua, &Repeats::<1>).is_ok());
}

#[test]
fn a_read_that_loses_its_place_leaves_lua_whole() {
    let (lua, table) = super::load();
    type Parts<const TIMES: usize> = anno::Prototypes<Repeats<TIMES>>;
    assert_eq!(anno::lua::from_value::<Parts<0>>(&lua, &table).unwrap().len(), 40);
    assert_eq!(anno::lua::from_value::<Parts<3>>(&lua, &table).unwrap().len(), 40);
    let state = lua.clone();
    let collect_and_panic = move || {
        state.gc_collect().unwrap();
        std::panic::resume_unwind(Box::new(()));
    };
    // Whether this gives a value, a report or a panic is not promised.
    drop(meddling(collect_and_panic, || anno::lua::from_value::<Parts<3>>(&lua, &table)));
    assert_eq!(super::read(&lua, &table).unwrap(), super::expected());
}
