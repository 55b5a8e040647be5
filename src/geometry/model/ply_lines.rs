//! The lines of an ASCII PLY: their comments, and whether they are the records that the header declares.

use super::ply_body::is_line_break;
use super::ply_header::Element;
use super::{ModelError, Result, comment_start, shown, words};
use std::borrow::Cow;

/// Comments after the header become spaces, so that everything else keeps its place.
pub fn without_comments(file: &[u8], body_start: usize) -> Cow<'_, [u8]> {
    let mut file = Cow::Borrowed(file);
    let mut done = body_start;
    while let Some(start) = comment_start(&file[done..]) {
        let rest = &mut file.to_mut()[done + start..];
        let length = rest.iter().position(is_line_break).unwrap_or(rest.len());
        rest[..length].fill(b' ');
        done += start + length;
    }
    file
}

/// Those that are not blank.
pub fn lines(body: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    body.split(is_line_break).filter(|line| !line.trim_ascii().is_empty())
}

/// Counts that are wrong can still add up to the number of lines. A face is then read as a vertex, or the reverse,
/// which shows where the two elements meet.
pub fn check_counts(elements: &[Element], body: &[u8]) -> Result<()> {
    let mut lines = lines(body);
    for (index, element) in elements.iter().enumerate() {
        let mut own = lines.by_ref().take(element.count);
        let Some(first) = own.next() else { continue };
        let last = own.last();
        let before = elements[..index].last();
        let after = elements.get(index + 1);
        for (line, far_end, neighbour) in [(first, last, before), (last.unwrap_or(first), last.and(Some(first)), after)]
        {
            let Some(neighbour) = neighbour else { continue };
            let length = words(line).count();
            let is_odd_one = !fits(element, line) && far_end.is_none_or(|other| words(other).count() != length);
            // A line that is shorter than a triangle's fits by chance too easily.
            if is_odd_one && length > 3 && fits(neighbour, line) {
                return Err(ModelError(format!(
                    "its header counts `{}` as a `{}`, but that line looks like a `{}`",
                    shown(line.trim_ascii()),
                    element.name,
                    neighbour.name
                )));
            }
        }
    }
    Ok(())
}

/// Whether a line has just the values of one record.
fn fits(element: &Element, line: &[u8]) -> bool {
    let mut words = words(line);
    for property in &element.properties {
        let Some(word) = words.next() else { return false };
        if property.length.is_some() {
            let Ok(length) = shown(word).parse() else { return false };
            if words.by_ref().take(length).count() < length {
                return false;
            }
        }
    }
    words.next().is_none()
}
