use super::{ModelError, Result, shown, words};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Encoding {
    Ascii,
    BinaryLittleEndian,
    BinaryBigEndian,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Scalar {
    #[strum(serialize = "char", serialize = "int8")]
    I8,
    #[strum(serialize = "uchar", serialize = "uint8")]
    U8,
    #[strum(serialize = "short", serialize = "int16")]
    I16,
    #[strum(serialize = "ushort", serialize = "uint16")]
    U16,
    #[strum(serialize = "int", serialize = "int32")]
    I32,
    #[strum(serialize = "uint", serialize = "uint32")]
    U32,
    #[strum(serialize = "int64")]
    I64,
    #[strum(serialize = "uint64")]
    U64,
    #[strum(serialize = "float", serialize = "float32")]
    F32,
    #[strum(serialize = "double", serialize = "float64")]
    F64,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

pub struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
}

fn parsed<T: std::str::FromStr>(word: &[u8], what: &str) -> Result<T> {
    shown(word).parse().map_err(|_| ModelError(format!("the header has `{}` where {what} should be", shown(word))))
}

/// Another name counts only where no element has the standard one.
fn use_standard_names(elements: &mut [Element]) {
    const NAMES: [(&str, &[&str]); 3] = [
        ("vertex", &["vertices"]),
        ("face", &["faces", "polygon", "polygons", "triangle", "triangles"]),
        ("edge", &["edges"]),
    ];
    for (standard, others) in NAMES {
        if elements.iter().all(|element| element.name != standard)
            && let Some(element) = elements.iter_mut().find(|element| others.contains(&element.name.as_str()))
        {
            element.name = standard.into();
        }
    }
}

/// Returns the header and the bytes after it, which are at least as many as it promises.
pub fn read(bytes: &[u8]) -> Result<(Header, &[u8])> {
    // A binary body may start with any byte, so the first line decides what ends a line.
    let newline = if bytes.get(3) == Some(&b'\r') && bytes.get(4) != Some(&b'\n') { b'\r' } else { b'\n' };
    let (mut encoding, mut elements, mut body) = (None, Vec::<Element>::new(), bytes);
    for line in bytes.split_inclusive(|byte| *byte == newline) {
        body = &body[line.len()..];
        let line = line.to_ascii_lowercase();
        let (length, scalar, name) = match words(&line).take(6).collect::<Vec<_>>()[..] {
            [b"end_header", ..] => {
                use_standard_names(&mut elements);
                let header = Header {
                    encoding: encoding.ok_or_else(|| ModelError("the header has no `format` line".into()))?,
                    elements,
                };
                return header.check_room(body.len()).map(|()| (header, body));
            }
            [b"property", b"list", length, scalar, name, ..] => (Some(parsed(length, "a type")?), scalar, name),
            [b"property", scalar, name, ..] => (None, scalar, name),
            [b"format", name, ..] => {
                encoding = Some(parsed(name, "a format")?);
                continue;
            }
            [b"element", name, count, ..] => {
                elements.push(Element { name: shown(name), count: parsed(count, "a count")?, properties: Vec::new() });
                continue;
            }
            // Skipping one of these would shift every value after it.
            [word, ..] if word.starts_with(b"property") || word.starts_with(b"element") => {
                return Err(ModelError(format!(
                    "its header needs plain spaces, a type or count, and a name in `{}`",
                    shown(line.trim_ascii())
                )));
            }
            _ => continue,
        };
        let element =
            elements.last_mut().ok_or_else(|| ModelError("the header has a property before any element".into()))?;
        element.properties.push(Property { name: shown(name), scalar: parsed(scalar, "a type")?, length });
    }
    Err(ModelError("it ends inside its header".into()))
}

impl Header {
    fn check_room(&self, bytes: usize) -> Result<()> {
        // In text, a value is at least a digit and a space, though the last needs no space.
        let is_text = self.encoding == Encoding::Ascii;
        let least = |property: &Property| if is_text { 2 } else { property.length.unwrap_or(property.scalar).bytes() };
        let mut left = bytes + usize::from(is_text);
        for Element { name, count, properties } in &self.elements {
            let needed = count.saturating_mul(properties.iter().map(least).sum());
            let promise = || ModelError(format!("the header promises {count} of `{name}`, more than the file holds"));
            left = left.checked_sub(needed).ok_or_else(promise)?;
        }
        Ok(())
    }
}
