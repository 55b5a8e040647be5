//! The values after a PLY header, as text or in binary.

use super::ply_header::Scalar;
use super::words;
use atoi::FromRadix10Checked;

pub trait Body {
    /// `None` at the end of the file, or where there is no number.
    fn next(&mut self, scalar: Scalar) -> Option<f64>;

    /// What has not been read yet.
    fn rest(&self) -> &[u8];

    /// Whether the next record can be found even if this one cannot be read.
    fn has_line_per_record(&self) -> bool {
        false
    }

    /// Whether the line of the record that was just read has more on it.
    fn has_spare_values(&self) -> bool {
        false
    }

    fn end_record(&mut self) {}

    /// Whether the value that is this many ahead is written with a decimal point.
    fn has_decimal_point(&self, _ahead: usize) -> bool {
        false
    }

    /// The line that is being read, as the start of a message.
    fn place(&self) -> String {
        String::new()
    }

    /// Reads ahead while faces are triangles that have nothing but `uchar` counts and 32-bit indices.
    /// Returns how many it read. Most large files are all such faces.
    fn triangles(&mut self, most: usize, corners: &mut Vec<u32>) -> usize;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    LinePerRecord,
    /// Line breaks are like any other space.
    Free,
}

pub struct Text<'a> {
    file: &'a [u8],
    /// It starts at a value, or at the line break that ends a record.
    rest: &'a [u8],
    layout: Layout,
}

pub fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<'a> Text<'a> {
    /// `body` is the end of `file`.
    pub fn new(file: &'a [u8], body: &'a [u8], layout: Layout) -> Self {
        Self { file, rest: body.trim_ascii_start(), layout }
    }
}

/// The corners on a line that is just like `3 0 1 2`, and what follows them.
fn plain_triangle(text: &[u8]) -> Option<([u32; 3], &[u8])> {
    let mut rest = text.strip_prefix(b"3")?;
    let mut corners = [0; 3];
    for corner in &mut corners {
        let digits = rest.strip_prefix(b" ")?;
        let (Some(index), used @ 1..) = u32::from_radix_10_checked(digits) else { return None };
        *corner = index;
        rest = &digits[used..];
    }
    let rest = rest.strip_prefix(b" ").unwrap_or(rest);
    rest.first().is_none_or(is_line_break).then_some((corners, rest))
}

impl Body for Text<'_> {
    #[inline]
    fn next(&mut self, _: Scalar) -> Option<f64> {
        let (value, used) = fast_float2::parse_partial(self.rest).ok()?;
        let mut rest = &self.rest[used..];
        if rest.first().is_some_and(|byte| !byte.is_ascii_whitespace()) {
            return None;
        }
        while let [b' ' | b'\t', after @ ..] = rest {
            rest = after;
        }
        self.rest = if self.layout == Layout::Free { rest.trim_ascii_start() } else { rest };
        Some(value)
    }

    fn rest(&self) -> &[u8] {
        self.rest
    }

    fn has_line_per_record(&self) -> bool {
        self.layout == Layout::LinePerRecord
    }

    fn has_spare_values(&self) -> bool {
        self.has_line_per_record() && self.rest.first().is_some_and(|byte| !is_line_break(byte))
    }

    #[inline]
    fn end_record(&mut self) {
        if self.has_line_per_record() {
            let end = self.rest.iter().position(is_line_break).unwrap_or(self.rest.len());
            self.rest = self.rest[end..].trim_ascii_start();
        }
    }

    fn triangles(&mut self, most: usize, corners: &mut Vec<u32>) -> usize {
        for count in 0..most {
            let Some((triangle, rest)) = plain_triangle(self.rest) else { return count };
            corners.extend(triangle);
            self.rest = rest.trim_ascii_start();
        }
        most
    }

    fn has_decimal_point(&self, ahead: usize) -> bool {
        words(self.rest).nth(ahead).is_some_and(|word| word.contains(&b'.'))
    }

    fn place(&self) -> String {
        let read = &self.file[..self.file.len() - self.rest.len()];
        let count = |ending| memchr::memchr_iter(ending, read).count();
        format!("line {}: ", count(b'\n').max(count(b'\r')) + 1)
    }
}

pub struct Binary<'a, const BIG_ENDIAN: bool>(pub &'a [u8]);

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn little_endian<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.0.split_first_chunk::<N>()?;
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Some(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Body for Binary<'_, BIG_ENDIAN> {
    fn rest(&self) -> &[u8] {
        self.0
    }

    fn triangles(&mut self, most: usize, corners: &mut Vec<u32>) -> usize {
        let (read_index, before) = (if BIG_ENDIAN { u32::from_be_bytes } else { u32::from_le_bytes }, corners.len());
        for [_, indices @ ..] in self.0.as_chunks::<13>().0.iter().take(most).take_while(|face| face[0] == 3) {
            corners.extend(bytemuck::cast::<_, [[u8; 4]; 3]>(*indices).map(read_index));
        }
        let count = (corners.len() - before) / 3;
        self.0 = &self.0[count * 13..];
        count
    }

    #[inline(always)]
    fn next(&mut self, scalar: Scalar) -> Option<f64> {
        Some(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.little_endian()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.little_endian()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.little_endian()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.little_endian()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.little_endian()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.little_endian()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.little_endian()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.little_endian()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.little_endian()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.little_endian()?),
        })
    }
}
