//! Making arrays, and rearranging them.

use super::axes::axis_of;
use super::{ArrayError, NumArray, Numbers, Result, common_shape, count, make_room};

impl NumArray {
    pub fn arange(start: f64, end: f64, step: f64) -> Result<Self> {
        Self::from_fn(&[((end - start) / step).ceil() as usize], |index| start + index as f64 * step)
    }

    pub fn linspace(start: f64, end: f64, len: usize) -> Result<Self> {
        let step = (end - start) / (len.max(2) - 1) as f64;
        Self::from_fn(&[len], |index| if index + 1 == len && len > 1 { end } else { start + index as f64 * step })
    }

    /// The x and the y of each point of a grid, with a row for each `y`.
    pub fn meshgrid(x: &Self, y: &Self) -> Result<[Self; 2]> {
        let shape = [y.values().len(), x.values().len()];
        let spread =
            |line: Self| Numbers::Many(line).stretched(&shape).map(|grid| Self::new(&shape, grid.into_owned()));
        Ok([spread(x.with_shape(&[1, shape[1]]))?, spread(y.with_shape(&[shape[0], 1]))?])
    }

    /// One side may be -1.
    pub fn reshape(&self, sides: &[i64]) -> Result<Self> {
        let known = sides.iter().filter(|side| **side != -1).fold(1_i64, |product, side| product.saturating_mul(*side));
        let missing = (self.values().len() as i64).checked_div(known).unwrap_or(0);
        let shape: Vec<usize> = sides.iter().map(|side| if *side == -1 { missing } else { *side } as usize).collect();
        let one_unknown = sides.iter().filter(|side| **side == -1).count() <= 1;
        if sides.is_empty() || !one_unknown || count(&shape).ok() != Some(self.values().len()) {
            return Err(ArrayError::Reshape(self.shape().into(), sides.to_vec()));
        }
        Ok(self.with_shape(&shape))
    }

    /// With no order given, the axes are reversed.
    pub fn transpose(&self, order: Option<&[i64]>) -> Result<Self> {
        let axes = self.shape().len();
        let order: Vec<usize> = match order {
            None => (0..axes).rev().collect(),
            Some(order) => order.iter().map(|axis| self.axis(*axis)).collect::<Result<_>>()?,
        };
        if order.len() != axes || !(0..axes).all(|axis| order.contains(&axis)) {
            return Err(self.unsuitable("The order must name each axis once."));
        }
        make_room(self.shape())?;
        let turned = self.view().permuted_axes(order);
        let (values, _) = turned.as_standard_layout().into_owned().into_raw_vec_and_offset();
        Ok(Self { is_mask: self.is_mask, ..Self::new(turned.shape(), values) })
    }

    /// The whole, repeated along each axis. The counts belong to the last axes.
    pub fn tile(&self, counts: &[usize]) -> Result<Self> {
        let axes = counts.len().max(self.shape().len());
        let padded = |sides: &[usize]| [&vec![1; axes - sides.len()], sides].concat();
        let mut tiled = self.with_shape(&padded(self.shape()));
        for (axis, times) in padded(counts).into_iter().enumerate().rev().filter(|(_, times)| *times != 1) {
            let mut shape = tiled.shape().to_vec();
            let blocks = tiled.with_shape(&[shape[..axis].iter().product(), shape[axis..].iter().product()]);
            shape[axis] = shape[axis].saturating_mul(times);
            count(&shape)?;
            tiled = blocks.repeat(times, 0)?.with_shape(&shape);
        }
        Ok(tiled)
    }

    /// Joins them along a new axis, after stretching them to one shape.
    pub fn stack(parts: &[Numbers], axis: i64) -> Result<Self> {
        let common = common_shape(parts.iter().map(Numbers::shape))?;
        let axis = axis_of(&common, common.len() + 1, axis)?;
        let shape = [&common[..axis], &[parts.len()], &common[axis..]].concat();
        count(&shape)?;
        let parts = parts.iter().map(|part| part.stretched(&common)).collect::<Result<Vec<_>>>()?;
        Self::interleave(&shape, axis, &parts.iter().map(|part| &**part).collect::<Vec<_>>())
    }

    /// Joins them along an axis that they have. One with an axis fewer counts as a single item.
    pub fn concat(parts: &[Numbers], axis: i64) -> Result<Self> {
        let fullest = parts
            .iter()
            .map(Numbers::shape)
            .max_by_key(|shape| shape.len())
            .filter(|shape| !shape.is_empty())
            .unwrap_or(&[0]);
        let axis = axis_of(fullest, fullest.len(), axis)?;
        let others = |shape: &[usize]| [&shape[..axis], &shape[axis + 1..]].concat();
        let mut shape = fullest.to_vec();
        shape[axis] = 0;
        for part in parts.iter().map(Numbers::shape) {
            shape[axis] += match part {
                _ if part.len() == fullest.len() && others(part) == others(fullest) => part[axis],
                _ if part == others(fullest) => 1,
                _ => {
                    return Err(ArrayError::Mismatch(
                        fullest.into(),
                        part.into(),
                        "They may differ only along the axis that they are joined on.",
                    ));
                }
            };
        }
        Self::interleave(&shape, axis, &parts.iter().map(Numbers::values).collect::<Vec<_>>())
    }

    /// Takes a block from each part in turn, once for each position on the axes before `axis`.
    fn interleave(shape: &[usize], axis: usize, parts: &[&[f64]]) -> Result<Self> {
        let total = make_room(shape)?;
        let (rows, row): (usize, usize) = (shape[..axis].iter().product(), shape[axis..].iter().product());
        if let [xs, ys] = parts
            && xs.len() == rows
            && ys.len() == rows
        {
            // Points from their x and y, the commonest case, in one pass.
            return Ok(Self::new(
                shape,
                xs.iter().zip(*ys).map(|(x, y)| [*x, *y]).collect::<Vec<_>>().into_flattened(),
            ));
        }
        let mut values = vec![0.0; total];
        let mut start = 0;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            let block = part.len() / rows;
            let targets = values.chunks_exact_mut(row);
            match block {
                1 => targets.zip(*part).for_each(|(target, value)| target[start] = *value),
                _ => targets
                    .zip(part.chunks_exact(block))
                    .for_each(|(target, from)| target[start..start + block].copy_from_slice(from)),
            }
            start += block;
        }
        Ok(Self::new(shape, values))
    }
}
