//! Reads OBJ. Groups are joined into one mesh, and materials are ignored.

use super::assemble::{Listing, NONE, UNKNOWN};
use super::omissions::Part;
use super::{ModelError, Result, comment_start, shown, words};

#[derive(Default)]
struct Reader {
    listing: Listing,
    line: usize,
    /// The first line on which a face uses vertex 0.
    zero_at: Option<usize>,
    /// The highest vertex index in the faces that were left out.
    highest_left_out: u32,
    /// The index and the line of each vertex that has no z.
    without_z: Vec<(u32, usize)>,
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
        let line = statement(line, reader.line)?;
        // A name or a Windows path can end in a backslash that continues nothing.
        if !continued.is_empty() && starts_geometry(line) {
            reader.read_line(&std::mem::take(&mut continued))?;
        }
        match line.trim_ascii_end().strip_suffix(b"\\") {
            Some(unfinished) if end < bytes.len() => continued.extend(unfinished.iter().chain(b" ")),
            _ if continued.is_empty() => reader.read_line(line)?,
            _ => reader.read_line(&[&std::mem::take(&mut continued), line].concat())?,
        }
    }
    reader.finish()
}

/// A line without its comment, and without what is invisible at its start, such as a joined file's byte order mark.
fn statement(line: &[u8], number: usize) -> Result<&[u8]> {
    let line = &line[line.iter().position(u8::is_ascii_graphic).unwrap_or(line.len())..];
    match line {
        [] | [b'#', ..] => Ok(&[]),
        // One search rules out both a comment and a second statement, which few lines have.
        [_, rest @ ..] if memchr::memchr3(b'#', b'v', b'V', rest).is_none() => Ok(line),
        _ => {
            let line = &line[..comment_start(line).unwrap_or(line.len())];
            match buried_keyword(line) {
                Some(word) => Err(ModelError(format!("line {number}: a line break is missing at `{}`", shown(word)))),
                None => Ok(line),
            }
        }
    }
}

fn is_number(word: &[u8]) -> bool {
    fast_float2::parse::<f64, _>(word).is_ok()
}

/// Whether a line is a keyword that is read here, and then a number.
fn starts_geometry(line: &[u8]) -> bool {
    let mut words = words(line);
    let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
    matches!(&keyword[..], b"v" | b"vt" | b"vn" | b"f" | b"fo" | b"l")
        && words.next().and_then(|word| corner_parts(word).next()).is_some_and(is_number)
}

/// The word at which a `v`, `vt` or `vn` starts in the middle of a line. Missing it would renumber all after it.
fn buried_keyword(line: &[u8]) -> Option<&[u8]> {
    // Some files have a comment on every line, so the usual answer must be quick.
    memchr::memchr2(b'v', b'V', line.get(1..)?)?;
    let mut words = words(line);
    // These two statements about curves take `v` as a direction.
    if matches!(words.next()?, b"parm" | b"bmat") {
        return None;
    }
    // A name such as `chair rev 2` is no vertex.
    let least_numbers = if starts_geometry(line) { 1 } else { 3 };
    while let Some(word) = words.next() {
        let ends_in_keyword = matches!(word, [.., b'v' | b'V'] | [.., b'v' | b'V', b't' | b'T' | b'n' | b'N']);
        if ends_in_keyword && words.clone().take(least_numbers).filter(|word| is_number(word)).count() == least_numbers
        {
            return Some(word);
        }
    }
    None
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

/// A whole number that is written like `3.0` or `3.000e+00`.
#[cold]
fn whole_float(word: &[u8]) -> Option<i64> {
    let value: f64 = fast_float2::parse(word).ok()?;
    // One like `1.23457e+06` has lost its last digit.
    let mantissa = word.split(|byte| matches!(byte, b'e' | b'E')).next()?;
    let digits = mantissa.iter().filter(|byte| byte.is_ascii_digit()).count();
    (value.fract() == 0.0 && value.abs() < 10_f64.powi(digits as i32)).then_some(value as i64)
}

/// Indices count from 1, or back from the last item listed so far.
fn index(word: &[u8], listed: usize) -> Option<u32> {
    let number = match atoi::FromRadix10SignedChecked::from_radix_10_signed_checked(word) {
        (Some(number), used) if used == word.len() => number,
        _ => whole_float(word)?,
    };
    let resolved = match number {
        1.. => u32::try_from(number - 1).ok(),
        0 => None,
        _ => u32::try_from(listed as i64 + number).ok(),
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
            Some(word @ [b'v' | b'f', b'-' | b'0'..=b'9' | b',' | 0 | 0x80.., ..]) => {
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
        if count == 2 && numbers.stray.is_none() {
            self.without_z.push((listing.positions.len() as u32, self.line));
        } else if count < 3 {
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
        if stray.and_then(whole_float) == Some(0) {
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

    /// A file in which no vertex has a z is flat. In any other, a vertex with none has been cut short.
    fn leave_out_cut_vertices(&mut self) {
        let listing = &mut self.listing;
        let readable = listing.positions.len() - listing.unreadable.len();
        if self.without_z.len() == readable && readable > 1 {
            return;
        }
        for &(vertex, line) in &self.without_z {
            listing.omissions.note(Part::Vertex, || format!("line {line}: it ends after 2 of 3 numbers"));
            listing.unreadable.push(vertex);
        }
        listing.unreadable.sort_unstable();
    }

    fn finish(mut self) -> Result<Listing> {
        self.listing.counts_from_1 = true;
        self.leave_out_cut_vertices();
        let count = self.listing.positions.len();
        if count == 0 {
            return Err(ModelError("it has no vertices, so it is empty, or not OBJ or PLY".into()));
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
