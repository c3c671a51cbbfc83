//! Containers of stand-ins, which stand in for containers of the real type.

use alloc::{string::String, vec::Vec};

use crate::StandIn;

impl<S: StandIn<T>, T: 'static> StandIn<Option<T>> for Option<S> {
    fn from_real(real: &Option<T>) -> Self {
        real.as_ref().map(S::from_real)
    }

    fn into_real(self) -> Result<Option<T>, String> {
        self.map(S::into_real).transpose()
    }
}

impl<S: StandIn<T>, T: 'static> StandIn<Vec<T>> for Vec<S> {
    fn from_real(real: &Vec<T>) -> Self {
        real.iter().map(S::from_real).collect()
    }

    fn into_real(self) -> Result<Vec<T>, String> {
        self.into_iter().map(S::into_real).collect()
    }
}
