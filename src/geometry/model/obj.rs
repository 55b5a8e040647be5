//! Reads OBJ. Groups are joined into one mesh, and materials are ignored.

use super::assemble::{Listing, NONE};
use super::{ModelError, Result, shown, words};

pub fn read(bytes: &[u8]) -> Result<Listing> {
    let mut listing = Listing::default();
    let (mut continued, mut start, mut number) = (Vec::new(), 0, 1);
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        let line = &bytes[start..end];
        start = end + 1;
        if line.is_empty() && bytes.get(end) == Some(&b'\n') && end > 0 && bytes[end - 1] == b'\r' {
            continue;
        }
        let line = &line[..memchr::memchr(b'#', line).unwrap_or(line.len())];
        let outcome = match line.trim_ascii_end().strip_suffix(b"\\") {
            Some(unfinished) if end < bytes.len() => {
                continued.extend(unfinished.iter().chain(b" "));
                Ok(())
            }
            _ if continued.is_empty() => read_line(line, &mut listing),
            _ => read_line(&[&std::mem::take(&mut continued), line].concat(), &mut listing),
        };
        outcome.map_err(|fault| ModelError(format!("line {number}: {fault}")))?;
        number += 1;
    }
    if listing.positions.is_empty() {
        return Err(ModelError("it has no vertices, so it is empty, or not OBJ or PLY in ASCII or UTF-8".into()));
    }
    Ok(listing)
}

/// Reads up to `N` numbers, of which there must be at least `least`. Returns them and their count.
fn numbers<'a, const N: usize>(
    words: impl Iterator<Item = &'a [u8]>,
    least: usize,
) -> std::result::Result<([f64; N], usize), String> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(words) {
        *number = fast_float2::parse(word).map_err(|_| format!("`{}` is not a number", shown(word)))?;
        count += 1;
    }
    if count < least { Err(format!("it ends after {count} of {least} numbers")) } else { Ok((numbers, count)) }
}

/// Indices count from 1, or back from the last item listed so far.
fn index(word: &[u8], listed: usize) -> std::result::Result<u32, String> {
    let resolved = match atoi::FromRadix10SignedChecked::from_radix_10_signed_checked(word) {
        (Some(number @ 1_i64..), used) if used == word.len() => u32::try_from(number - 1).ok(),
        (Some(number @ ..=-1), used) if used == word.len() => u32::try_from(listed as i64 + number).ok(),
        _ => None,
    };
    resolved
        .filter(|index| *index != NONE)
        .ok_or_else(|| format!("`{}` is not the number of a vertex, texture coordinate or normal", shown(word)))
}

fn read_line(line: &[u8], listing: &mut Listing) -> std::result::Result<(), String> {
    let mut words = words(line);
    let parts = |corner| <[u8]>::split(corner, |byte| *byte == b'/');
    match words.next() {
        Some(b"v") => {
            let ([x, y, z, r, g, b, a], count) = numbers(words, 3)?;
            if count >= 6 || !listing.colors.is_empty() {
                listing.colors.resize(listing.positions.len(), [1.0; 4]);
                let color = if count < 6 { [1.0; 4] } else { [r, g, b, if count == 7 { a } else { 255.0 }] };
                listing.colors_reach_255 |= r.max(g).max(b) > 1.5 && count >= 6;
                listing.colors.push(color.map(|level| level as f32));
            }
            listing.positions.push([x, y, z].map(|axis| axis as f32));
        }
        Some(b"vt") => listing.tex_coords.push(numbers(words, 1).map(|([u, v], _)| [u as f32, (1.0 - v) as f32])?),
        Some(b"vn") => listing.normals.push(numbers(words, 3)?.0.map(|axis| axis as f32)),
        Some(b"f") => {
            let first = listing.corners.len();
            for corner in words {
                let mut parts = parts(corner);
                listing.corners.push(index(parts.next().unwrap_or_default(), listing.positions.len())?);
                let mut extra =
                    |listed| parts.next().filter(|part| !part.is_empty()).map_or(Ok(NONE), |part| index(part, listed));
                let extras = [extra(listing.tex_coords.len())?, extra(listing.normals.len())?];
                if extras != [NONE; 2] || !listing.corner_extras.is_empty() {
                    listing.corner_extras.resize(listing.corners.len() - 1, [NONE; 2]);
                    listing.corner_extras.push(extras);
                }
            }
            match listing.corners.len() - first {
                size @ ..3 => return Err(format!("a face ends after {size} of at least 3 corners")),
                size => listing.face_sizes.push(size as u32),
            }
        }
        Some(b"l") => {
            let path = words.map(|corner| index(parts(corner).next().unwrap_or_default(), listing.positions.len()));
            listing.edges.extend(path.collect::<std::result::Result<Vec<_>, _>>()?.windows(2).flatten());
        }
        _ => {}
    }
    Ok(())
}
