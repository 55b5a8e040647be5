//! Indexing. A selection is only offsets, so it serves a mesh's or a picture's own storage as well
//! as an array's, at a cost that depends on what is picked and not on what it is picked from.

use super::{ArrayError, NumArray, Numbers, Result, count, make_room, whole};
use std::ops::Range;

/// What is taken from one axis.
#[derive(Clone, Debug)]
pub enum Pick {
    At(i64),
    /// Going up, negative bounds count from the back. Going down, an `end` of -1 includes position 0.
    Span {
        start: i64,
        end: i64,
        step: i64,
    },
    /// Positions or, for a mask, as many axes as it has. Several of these are paired up.
    Listed(NumArray),
}

enum Offsets {
    Evenly { count: usize, step: isize },
    Listed(Vec<usize>),
}

pub struct Selection {
    pub shape: Vec<usize>,
    base: usize,
    /// Outermost first.
    loops: Vec<Offsets>,
    /// How many neighbouring elements lie at each offset.
    run: usize,
}

pub(super) fn position(index: i64, len: usize) -> Result<usize> {
    let from_front = if index < 0 { index + len as i64 } else { index };
    usize::try_from(from_front).ok().filter(|at| *at < len).ok_or(ArrayError::Position(index, len))
}

/// The first position and how many there are. Bounds past either end are cut back.
fn span(start: i64, end: i64, step: i64, len: usize) -> (usize, usize) {
    let len = len as i64;
    let from_back = |bound: i64| if bound < 0 { bound + len } else { bound };
    let (first, distance) = if step > 0 {
        let first = from_back(start).clamp(0, len);
        (first, from_back(end).clamp(0, len) - first)
    } else {
        let first = from_back(start).clamp(-1, len - 1);
        (first, first - end.max(-1))
    };
    (first.max(0) as usize, (distance.max(0) as u64).div_ceil(step.unsigned_abs()) as usize)
}

/// The offsets that an index array stands for, and how many of the axes in `sides` it uses up.
fn listed(list: &NumArray, sides: &[usize]) -> Result<(Numbers, usize)> {
    let axes = if list.is_mask { list.shape().len() } else { 1 };
    let stride: usize = sides.iter().skip(axes).product();
    if !list.is_mask {
        let offsets = list.values().iter().map(|index| Ok((position(whole(*index)?, sides[0])? * stride) as f64));
        return Ok((Numbers::Many(NumArray::new(list.shape(), offsets.collect::<Result<_>>()?)), axes));
    }
    if !sides.starts_with(list.shape()) {
        return Err(ArrayError::Mismatch(
            sides.into(),
            list.shape().into(),
            "A comparison that picks items must have the shape of the axes that it picks from.",
        ));
    }
    let ones = list.values().iter().enumerate().filter(|(_, value)| **value != 0.0);
    Ok((Numbers::Many(NumArray::from_slice(&ones.map(|(at, _)| (at * stride) as f64).collect::<Vec<_>>())), axes))
}

impl Selection {
    pub fn new(from: &[usize], picks: &[Pick]) -> Result<Self> {
        let (mut shape, mut base, mut loops) = (Vec::new(), 0, Vec::new());
        // The index arrays' summed offsets, and where they go in `shape` and in `loops`.
        let mut paired: Option<(Numbers, usize, usize)> = None;
        let mut sides = from;
        for pick in picks {
            let [len, inner @ ..] = sides else {
                return Err(ArrayError::Unsuitable(
                    from.into(),
                    "Give it at most one index for each axis. To pick several items, index it with `array([...])`.",
                ));
            };
            let stride: usize = inner.iter().product();
            let mut axes = 1;
            match *pick {
                Pick::At(index) => base += position(index, *len)? * stride,
                Pick::Span { start, end, step } => {
                    let (first, count) = span(start, end, step, *len);
                    base += first * stride;
                    shape.push(count);
                    loops.push(Offsets::Evenly { count, step: (step as isize).saturating_mul(stride as isize) });
                }
                Pick::Listed(ref list) => {
                    let offsets;
                    (offsets, axes) = listed(list, sides)?;
                    paired = Some(match paired {
                        None => (offsets, shape.len(), loops.len()),
                        Some((earlier, in_shape, in_loops)) => {
                            (super::combine(&earlier, &offsets, |a, b| a + b)?, in_shape, in_loops)
                        }
                    });
                }
            }
            sides = &sides[axes..];
        }
        if let Some((offsets, in_shape, in_loops)) = paired {
            shape.splice(in_shape..in_shape, offsets.shape().iter().copied());
            loops.insert(in_loops, Offsets::Listed(offsets.values().iter().map(|offset| *offset as usize).collect()));
        }
        shape.extend(sides);
        let mut run = if count(&shape)? == 0 { 0 } else { sides.iter().product() };
        while let Some(&Offsets::Evenly { count, step }) = loops.last()
            && step == run as isize
        {
            run *= count;
            loops.pop();
        }
        Ok(Self { shape, base, loops, run })
    }

    fn for_each_offset(loops: &[Offsets], base: usize, f: &mut impl FnMut(usize)) {
        let Some((outer, inner)) = loops.split_first() else { return f(base) };
        let mut descend = |at| if inner.is_empty() { f(at) } else { Self::for_each_offset(inner, at, f) };
        match *outer {
            Offsets::Evenly { count, step } => {
                (0..count).for_each(|i| descend(base.wrapping_add_signed(i as isize * step)))
            }
            Offsets::Listed(ref offsets) => offsets.iter().for_each(|offset| descend(base + offset)),
        }
    }

    pub fn gather<T: Copy>(&self, data: &[T], to_number: impl Fn(T) -> f64) -> Result<Numbers> {
        if self.shape.is_empty() {
            return Ok(Numbers::One(to_number(data[self.base])));
        }
        let mut values = Vec::with_capacity(make_room(&self.shape)?);
        match self.run {
            0 => {}
            1 => Self::for_each_offset(&self.loops, self.base, &mut |at| values.push(to_number(data[at]))),
            run => Self::for_each_offset(&self.loops, self.base, &mut |at| {
                values.extend(data[at..at + run].iter().map(|x| to_number(*x)))
            }),
        }
        Ok(Numbers::Many(NumArray::new(&self.shape, values)))
    }

    /// Stretches `source` over what is selected. Returns a range that holds all that changed.
    pub fn scatter<T>(&self, data: &mut [T], source: &Numbers, from_number: impl Fn(f64) -> T) -> Result<Range<usize>> {
        let values = source.stretched(&self.shape)?;
        if self.run == 0 {
            return Ok(0..0);
        }
        let (mut runs, mut first, mut last) = (values.chunks_exact(self.run), usize::MAX, 0);
        Self::for_each_offset(&self.loops, self.base, &mut |at| {
            data[at..]
                .iter_mut()
                .zip(runs.next().unwrap_or_default())
                .for_each(|(item, value)| *item = from_number(*value));
            (first, last) = (first.min(at), last.max(at));
        });
        Ok(first..last + self.run)
    }
}

impl NumArray {
    pub fn get(&self, picks: &[Pick]) -> Result<Numbers> {
        let mut picked = Selection::new(self.shape(), picks)?.gather(self.values(), |x| x)?;
        if let Numbers::Many(array) = &mut picked {
            array.is_mask = self.is_mask;
        }
        Ok(picked)
    }

    pub fn set(&mut self, picks: &[Pick], source: &Numbers) -> Result<()> {
        Selection::new(self.shape(), picks)?.scatter(self.values_mut(), source, |x| x).map(drop)
    }

    /// Along the first axis.
    pub fn into_items(self) -> impl Iterator<Item = Numbers> {
        (0..self.shape()[0]).filter_map(move |row| match self.shape() {
            [_] => Some(Numbers::One(self.values()[row])),
            _ => self.get(&[Pick::At(row as i64)]).ok(),
        })
    }

    /// Picks position `index` of the last axis.
    pub fn column(&self, index: i64) -> Vec<Pick> {
        let all = Pick::Span { start: 0, end: i64::MAX, step: 1 };
        std::iter::repeat_n(all, self.shape().len() - 1).chain([Pick::At(index)]).collect()
    }
}
