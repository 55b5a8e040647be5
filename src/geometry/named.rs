//! A mesh's attributes of the user's own, for shaders.

use super::array::{NumArray, Result};
use std::hash::{Hash, Hasher};

/// It stays as floats of full precision, since a shader may want it as integers.
#[derive(Clone, Debug)]
pub struct Named {
    /// Of shape `[items]`, or `[items, 1 to 4]`.
    pub values: NumArray,
    pub per_instance: bool,
}

impl Named {
    /// A last axis of up to 4 holds one item; the others are flattened.
    pub fn new(values: &NumArray, per_instance: bool) -> Result<Self> {
        let values = match *values.shape() {
            [_] | [_, 1..=4] => values.clone(),
            [_, .., width @ 1..=4] => values.reshape(&[-1, width as i64])?,
            _ => values.reshape(&[-1])?,
        };
        Ok(Self { values, per_instance })
    }

    pub fn items(&self) -> usize {
        self.values.shape()[0]
    }

    pub fn width(&self) -> usize {
        self.values.shape().get(1).copied().unwrap_or(1)
    }
}

impl Hash for Named {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.per_instance, self.width(), bytemuck::cast_slice::<f64, u8>(self.values.values())).hash(state);
    }
}
