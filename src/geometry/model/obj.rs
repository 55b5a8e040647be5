//! Reads OBJ. Groups are joined into one mesh, and materials are ignored.

use super::assemble::{Listing, NONE, UNKNOWN};
use super::omissions::Part;
use super::{ModelError, Result, shown, words};

#[derive(Default)]
struct Reader {
    listing: Listing,
    line: usize,
    /// The first line on which a face uses vertex 0.
    zero_at: Option<usize>,
    /// The highest vertex index in the faces that were left out.
    highest_left_out: u32,
}

pub fn read(bytes: &[u8]) -> Result<Listing> {
    let mut reader = Reader::default();
    let mut continued = Vec::new();
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        let line = &bytes[start..end];
        start = end + 1;
        if line.is_empty() && bytes.get(end) == Some(&b'\n') && end > 0 && bytes[end - 1] == b'\r' {
            continue;
        }
        reader.line += 1;
        let line = &line[..memchr::memchr(b'#', line).unwrap_or(line.len())];
        match line.trim_ascii_end().strip_suffix(b"\\") {
            Some(unfinished) if end < bytes.len() => continued.extend(unfinished.iter().chain(b" ")),
            _ if continued.is_empty() => reader.read_line(line)?,
            _ => reader.read_line(&[&std::mem::take(&mut continued), line].concat())?,
        }
    }
    reader.finish()
}

/// The numbers at the start of a line, up to `N` of them.
struct Numbers<'a, const N: usize> {
    values: [f64; N],
    count: usize,
    /// The word that ended them early.
    stray: Option<&'a [u8]>,
}

impl<'a, const N: usize> Numbers<'a, N> {
    fn read(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut numbers = Self { values: [0.0; N], count: 0, stray: None };
        for word in words.take(N) {
            let Ok(value) = fast_float2::parse(word) else {
                numbers.stray = Some(word);
                break;
            };
            numbers.values[numbers.count] = value;
            numbers.count += 1;
        }
        numbers
    }

    fn fault(&self, line: usize, least: usize) -> String {
        match self.stray {
            Some(word) => format!("line {line}: `{}` is not a number", shown(word)),
            None => format!("line {line}: it ends after {} of {least} numbers", self.count),
        }
    }
}

/// Indices count from 1, or back from the last item listed so far.
fn index(word: &[u8], listed: usize) -> Option<u32> {
    let resolved = match atoi::FromRadix10SignedChecked::from_radix_10_signed_checked(word) {
        (Some(number @ 1_i64..), used) if used == word.len() => u32::try_from(number - 1).ok(),
        (Some(number @ ..=-1), used) if used == word.len() => u32::try_from(listed as i64 + number).ok(),
        _ => None,
    };
    resolved.filter(|index| *index != NONE)
}

fn not_an_index(line: usize, word: &[u8], what: &str) -> String {
    format!("line {line}: `{}` is not the number of a {what}", shown(word))
}

fn corner_parts(corner: &[u8]) -> impl Iterator<Item = &[u8]> {
    corner.split(|byte| *byte == b'/')
}

impl Reader {
    /// An item that cannot be read keeps its place in its list, so that those after it keep their numbers.
    fn read_line(&mut self, text: &[u8]) -> Result<()> {
        let line = self.line;
        let mut words = words(text);
        match words.next() {
            Some(b"v" | b"V") => self.read_vertex(Numbers::read(words))?,
            Some(b"vt" | b"VT" | b"Vt") => {
                let numbers = Numbers::read(words);
                let [u, v] = numbers.values;
                if numbers.count > 0 && numbers.stray.is_none() {
                    self.listing.tex_coords.push([u as f32, (1.0 - v) as f32]);
                } else {
                    self.listing.omissions.note(Part::TexCoords, || numbers.fault(line, 2));
                    self.listing.tex_coords.push([UNKNOWN; 2]);
                }
            }
            Some(b"vn" | b"VN" | b"Vn") => {
                let numbers = Numbers::read(words);
                if numbers.count == 3 {
                    self.listing.normals.push(numbers.values.map(|axis| axis as f32));
                } else {
                    self.listing.omissions.note(Part::Normals, || numbers.fault(line, 3));
                    self.listing.normals.push([UNKNOWN; 3]);
                }
            }
            Some(b"f" | b"F" | b"fo") => self.read_face(words),
            Some(b"l" | b"L") => self.read_path(words),
            Some(b"curv" | b"surf") => {
                self.listing.omissions.note(Part::Curves, || format!("line {line}: only polygons are read"));
            }
            // Skipping such a line would lose a face, or renumber every vertex after it.
            Some(word @ [b'v' | b'f', b'-' | b'0'..=b'9' | b',' | 0x80.., ..]) => {
                return Err(ModelError(format!("line {line}: `{}` needs plain spaces between its parts", shown(word))));
            }
            _ => {}
        }
        Ok(())
    }

    fn read_vertex(&mut self, numbers: Numbers<7>) -> Result<()> {
        let listing = &mut self.listing;
        let [x, y, z, r, g, b, a] = numbers.values;
        let count = numbers.count;
        if count < 3 {
            // Decimal commas spoil the whole file, though its whole numbers would load.
            if numbers.stray.is_some_and(|word| word.contains(&b',')) {
                return Err(ModelError(numbers.fault(self.line, 3) + "; OBJ has decimal points, and no commas"));
            }
            listing.omissions.note(Part::Vertex, || numbers.fault(self.line, 3));
            listing.unreadable.push(listing.positions.len() as u32);
        } else if numbers.stray.is_some() {
            listing.omissions.note(Part::SpareValues, || numbers.fault(self.line, 3));
        }
        if count >= 6 || !listing.colors.is_empty() {
            listing.colors.resize(listing.positions.len(), [1.0; 4]);
            let color = if count < 6 { [1.0; 4] } else { [r, g, b, if count == 7 { a } else { 255.0 }] };
            listing.colors_reach_255 |= r.max(g).max(b) > 1.5 && count >= 6;
            listing.colors.push(color.map(|level| level as f32));
        }
        listing.positions.push([x, y, z].map(|axis| axis as f32));
        Ok(())
    }

    fn read_face<'a>(&mut self, corners: impl Iterator<Item = &'a [u8]>) {
        let line = self.line;
        let Listing { positions, tex_coords, normals, corners: listed, corner_extras, face_sizes, omissions, .. } =
            &mut self.listing;
        let first = listed.len();
        let mut stray = None;
        for corner in corners {
            let mut parts = corner_parts(corner);
            let word = parts.next().unwrap_or_default();
            let Some(position) = index(word, positions.len()) else {
                stray = stray.or(Some(word));
                continue;
            };
            listed.push(position);
            let mut extra = |count, part, what| {
                let Some(word) = parts.next().filter(|word| !word.is_empty()) else { return NONE };
                index(word, count).unwrap_or_else(|| {
                    omissions.note(part, || not_an_index(line, word, what));
                    NONE
                })
            };
            let extras = [
                extra(tex_coords.len(), Part::TexCoords, "texture coordinate"),
                extra(normals.len(), Part::Normals, "normal"),
            ];
            if extras != [NONE; 2] || !corner_extras.is_empty() {
                corner_extras.resize(listed.len() - 1, [NONE; 2]);
                corner_extras.push(extras);
            }
        }
        let size = listed.len() - first;
        if size >= 3 && stray.is_none() {
            return face_sizes.push(size as u32);
        }
        omissions.note(Part::Face, || match stray {
            Some(word) => not_an_index(line, word, "vertex"),
            None => format!("line {line}: a face ends after {size} of at least 3 corners"),
        });
        if stray == Some(b"0") {
            self.zero_at.get_or_insert(line);
        }
        self.highest_left_out = listed.drain(first..).fold(self.highest_left_out, u32::max);
        corner_extras.truncate(first);
    }

    fn read_path<'a>(&mut self, corners: impl Iterator<Item = &'a [u8]>) {
        let mut path = Vec::new();
        for corner in corners {
            let word = corner_parts(corner).next().unwrap_or_default();
            match index(word, self.listing.positions.len()) {
                Some(position) => path.push(position),
                None => return self.listing.omissions.note(Part::Lines, || not_an_index(self.line, word, "vertex")),
            }
        }
        self.listing.edges.extend(path.windows(2).flatten());
    }

    fn finish(self) -> Result<Listing> {
        let count = self.listing.positions.len();
        if count == 0 {
            return Err(ModelError("it has no vertices, so it is empty, or not OBJ or PLY in ASCII or UTF-8".into()));
        }
        // A file that uses vertex 0 and never the last one counts from 0, so its other faces would be wrong too.
        if let Some(line) = self.zero_at {
            let highest = self.listing.corners.iter().copied().fold(self.highest_left_out, u32::max);
            if highest as usize + 1 < count {
                return Err(ModelError(not_an_index(line, b"0", "vertex") + "; OBJ counts them from 1"));
            }
        }
        Ok(self.listing)
    }
}
