//! A number in the code while it is being dragged.

use std::ops::Range;

pub struct DraggedNumber {
    start: usize,
    written: String,
    first_value: f64,
    decimals: usize,
    /// After the `-` of `a-1`, another would spell `--`.
    may_be_negative: bool,
}

impl DraggedNumber {
    /// `None` for one in hex or with an exponent.
    pub fn new(text: &str, span: Range<usize>) -> Option<Self> {
        let before = text[..span.start].strip_suffix('-');
        let ends_value = |c: char| c.is_alphanumeric() || "_)]".contains(c);
        let has_sign = before.is_some_and(|before| !before.trim_end().ends_with(ends_value));
        let start = span.start - usize::from(has_sign);
        let written = &text[start..span.end];
        Some(Self {
            start,
            first_value: written.replace('_', "").parse().ok().filter(|_| !written.contains(char::is_alphabetic))?,
            decimals: written.split_once('.').map_or(0, |(_, fraction)| fraction.len()),
            may_be_negative: has_sign || before.is_none(),
            written: written.into(),
        })
    }

    /// It keeps its number of decimals, so an integer stays one. Returns whether the text has changed.
    pub fn move_by(&mut self, points: f32, text: &mut String) -> bool {
        let unit = 10_f64.powi(-(self.decimals.min(15) as i32));
        // A second decimal asks for fine steps, however large the number is.
        let most = if self.decimals > 1 { unit } else { f64::MAX };
        let value = self.first_value + f64::from(points) * (self.first_value.abs() / 100.0).clamp(unit / 5.0, most);
        // Adding zero takes the sign off a negative zero.
        let value = (if self.may_be_negative { value } else { value.max(0.0) } / unit).round() * unit + 0.0;
        let (span, written) = (self.start..self.start + self.written.len(), format!("{value:.*}", self.decimals));
        let changes = written != self.written && text.get(span.clone()) == Some(&self.written);
        if changes {
            text.replace_range(span, &written);
            self.written = written;
        }
        changes
    }
}
