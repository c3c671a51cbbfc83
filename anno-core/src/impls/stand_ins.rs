//! Containers of stand-ins, which stand in for containers of the real type.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::{borrow::Cow, boxed::Box, rc::Rc, string::String, sync::Arc, vec::Vec};
#[cfg(any(feature = "std", feature = "indexmap"))]
use core::hash::{BuildHasher, Hash};

use crate::__private::Itself;
use crate::{Ref, Reflect, StandIn};

macro_rules! stand_in {
    ([$($generics:tt)*] $seen:ty => $real:ty, |$from:ident| $from_real:expr, |$this:ident| $into_real:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> StandIn<$real> for $seen {
            fn from_real($from: &$real) -> Self {
                $from_real
            }

            fn into_real(self) -> Result<$real, String> {
                let $this = self;
                $into_real
            }
        }
    };
}

stand_in!([S: StandIn<T>, T: 'static] Option<S> => Option<T>,
    |real| real.as_ref().map(S::from_real), |this| this.map(S::into_real).transpose());

stand_in!([S: StandIn<T>, T: 'static] Box<S> => Box<T>,
    |real| Box::new(S::from_real(real)), |this| S::into_real(*this).map(Box::new));

macro_rules! shared {
    ($($pointer:ident),*) => {$(
        stand_in!([S: StandIn<T>, T: 'static] $pointer<S> => $pointer<T>,
            |real| Self::new(S::from_real(real)),
            |this| Self::into_inner(this).ok_or("this stand-in has other owners")?.into_real().map($pointer::new));
    )*};
}

shared!(Rc, Arc);

macro_rules! lists {
    ($([$($generics:tt)*] $seen:ty => $real:ty),*) => {$(
        stand_in!([S: StandIn<T>, T: 'static, $($generics)*] $seen => $real,
            |real| real.iter().map(S::from_real).collect(), |this| this.into_iter().map(S::into_real).collect());
    )*};
}

lists!([] Vec<S> => Vec<T>, [] VecDeque<S> => VecDeque<T>, [] Box<[S]> => Box<[T]>);
#[cfg(feature = "smallvec")]
lists!([const N: usize] smallvec::SmallVec<[S; N]> => smallvec::SmallVec<[T; N]>);

stand_in!([S: StandIn<T>, T: 'static, const N: usize] [S; N] => [T; N], |real| real.each_ref().map(S::from_real), |this| {
    let items: Vec<T> = this.into_iter().map(S::into_real).collect::<Result<_, _>>()?;
    Ok(items.try_into().unwrap_or_else(|_| unreachable!("the length is unchanged")))
});

/// Collects converted entries into a map or a set. Fails if two keys have become equal.
fn distinct<C: FromIterator<E>, E>(
    entries: impl ExactSizeIterator<Item = Result<E, String>>,
    len: fn(&C) -> usize,
) -> Result<C, String> {
    let given = entries.len();
    let collection = entries.collect::<Result<C, _>>()?;
    if len(&collection) == given {
        Ok(collection)
    } else {
        Err("two of these mean the same, so one would be lost".into())
    }
}

/// The real collection may have any hasher, whichever the stand-in has.
macro_rules! keyed {
    ($($map:ident)::+, $($set:ident)::+, [$($key:tt)*] $(, $seen_hasher:ident, $hasher:ident)?) => {
        stand_in!(
            [J: StandIn<K> + $($key)*, K: $($key)* + 'static, S: StandIn<T>, T: 'static,
                $($seen_hasher: BuildHasher + Default + 'static, $hasher: BuildHasher + Default + 'static)?]
            $($map)::+<J, S, $($seen_hasher)?> => $($map)::+<K, T, $($hasher)?>,
            |real| real.iter().map(|(key, value)| (J::from_real(key), S::from_real(value))).collect(),
            |this| distinct(this.into_iter().map(|(key, value)| Ok((key.into_real()?, value.into_real()?))), $($map)::+::len)
        );
        stand_in!(
            [J: StandIn<K> + $($key)*, K: $($key)* + 'static,
                $($seen_hasher: BuildHasher + Default + 'static, $hasher: BuildHasher + Default + 'static)?]
            $($set)::+<J, $($seen_hasher)?> => $($set)::+<K, $($hasher)?>,
            |real| real.iter().map(J::from_real).collect(),
            |this| distinct(this.into_iter().map(J::into_real), $($set)::+::len)
        );
    };
}

keyed!(BTreeMap, BTreeSet, [Ord]);
#[cfg(feature = "std")]
keyed!(std::collections::HashMap, std::collections::HashSet, [Eq + Hash], G, H);
#[cfg(feature = "indexmap")]
keyed!(indexmap::IndexMap, indexmap::IndexSet, [Eq + Hash], G, H);

/// Implements the tuples of every length up to the one given.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($index:tt $seen:ident $real:ident)*] $next:tt $next_seen:ident $next_real:ident $($rest:tt)*) => {
        tuples!(@one $($index $seen $real)* $next $next_seen $next_real);
        tuples!([$($index $seen $real)* $next $next_seen $next_real] $($rest)*);
    };
    (@one $($index:tt $seen:ident $real:ident)*) => {
        stand_in!([$($seen: StandIn<$real>, $real: 'static),*] ($($seen,)*) => ($($real,)*),
            |real| ($($seen::from_real(&real.$index),)*), |this| Ok(($(this.$index.into_real()?,)*)));
    };
}

tuples!([] 0 S0 T0 1 S1 T1 2 S2 T2 3 S3 T3 4 S4 T4 5 S5 T5 6 S6 T6 7 S7 T7 8 S8 T8 9 S9 T9 10 S10 T10 11 S11 T11);

stand_in!([T: Reflect + Clone] Itself<T> => T, |real| Itself(real.clone()), |this| Ok(this.0));

/// Common key types stand in for themselves. The derive cannot wrap them in `Itself` if a type alias hides them.
macro_rules! themselves {
    ($($ty:ty),*) => {$(
        stand_in!([] $ty => $ty, |real| Clone::clone(real), |this| Ok(this));
    )*};
}

themselves!(bool, char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64);
themselves!(String, Box<str>, Rc<str>, Arc<str>, Cow<'static, str>);
stand_in!([T: Reflect] Ref<T> => Ref<T>, |real| real.clone(), |this| Ok(this));
