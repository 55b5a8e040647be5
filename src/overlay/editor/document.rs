//! The text that is being edited, and the file that it belongs to.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use foldhash::HashMap;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

/// The editor lays out all of its text.
const MOST_BYTES: u64 = 2 << 20;

/// What a file holds, with all that a save must keep of how it is written.
#[derive(PartialEq)]
pub struct Stored {
    /// With its own line endings, and any byte order mark.
    raw: String,
    encoding: &'static Encoding,
    pub text: String,
}

pub fn with_plain_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Stored {
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let raw = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let raw = raw.ok_or_else(|| io::Error::other("it is not saved as UTF-8"))?;
        Ok(Self { text: with_plain_endings(raw.trim_start_matches('\u{feff}')), raw: raw.into(), encoding })
    }

    /// Each line that is still there keeps its ending, and a new one gets the commonest.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let body = self.raw.trim_start_matches('\u{feff}');
        let lines = body.split_inclusive('\n').flat_map(|piece| {
            let (before, last) =
                piece.split_at(piece.strip_suffix("\r\n").unwrap_or(piece).rfind('\r').map_or(0, |at| at + 1));
            before.split_inclusive('\r').chain([last])
        });
        let endings: Vec<_> = lines
            .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()))
            .filter(|(_, ending)| !ending.is_empty())
            .collect();
        let count = |wanted: &&str| endings.iter().filter(|(_, ending)| ending == wanted).count();
        let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");
        let mut known = HashMap::<_, Vec<_>>::default();
        endings.iter().rev().for_each(|&(line, ending)| known.entry(line).or_default().push(ending));
        let mut raw = self.raw[..self.raw.len() - body.len()].to_owned();
        for line in text.split_inclusive('\n') {
            match line.strip_suffix('\n') {
                Some(line) => raw.extend([line, known.get_mut(line).and_then(Vec::pop).unwrap_or(usual)]),
                None => raw += line,
            }
        }
        match self.encoding {
            encoding if encoding == UTF_16LE => raw.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => raw.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => raw.into_bytes(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Conflict {
    ChangedOnDisk,
    /// The text is what was unsaved when the sketch was last closed.
    Recovered,
}

pub struct Document {
    pub path: PathBuf,
    pub text: String,
    /// While there is one, nothing is saved.
    pub conflict: Option<Conflict>,
    /// Why the file cannot be edited here.
    pub unreadable: Option<String>,
    stored: Stored,
    stamp: Option<(SystemTime, u64)>,
    /// Whether the file holds what this editor last saved.
    is_ours: bool,
}

impl Document {
    pub fn open(path: PathBuf) -> Self {
        let stored = Stored { raw: String::new(), encoding: UTF_8, text: String::new() };
        let mut document =
            Self { path, text: String::new(), conflict: None, unreadable: None, stored, stamp: None, is_ours: false };
        document.follow_file();
        document
    }

    pub fn text_on_disk(&self) -> &str {
        &self.stored.text
    }

    pub fn is_unsaved(&self) -> bool {
        self.text != self.stored.text
    }

    /// Takes in what another program has saved. Returns this editor's own last save, if that has been overwritten.
    pub fn follow_file(&mut self) -> Option<String> {
        let metadata = self.path.metadata().ok().filter(|metadata| metadata.is_file());
        let stamp = metadata.and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        let has_changed = std::mem::replace(&mut self.stamp, stamp) != stamp && stamp.is_some();
        let overwritten = has_changed.then(|| self.take_in_file()).flatten();
        self.conflict = self.conflict.filter(|_| self.is_unsaved());
        overwritten
    }

    fn read(&self) -> io::Result<Stored> {
        let mut bytes = Vec::new();
        if std::fs::File::open(&self.path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
        }
        Stored::decode(&bytes)
    }

    fn take_in_file(&mut self) -> Option<String> {
        let found = self.read();
        self.unreadable =
            found.as_ref().err().filter(|error| error.kind() != io::ErrorKind::NotFound).map(ToString::to_string);
        let found = found.ok().filter(|found| *found != self.stored)?;
        if !self.is_unsaved() {
            self.text.clone_from(&found.text);
        } else if found.text != self.stored.text && found.text != self.text {
            self.conflict = Some(Conflict::ChangedOnDisk);
        }
        let before = std::mem::replace(&mut self.stored, found);
        std::mem::take(&mut self.is_ours).then_some(before.text)
    }

    /// All or nothing. A link stays a link, and the file keeps its permissions.
    pub fn save(&mut self) -> io::Result<()> {
        // A stamp can miss a save that comes within its clock's tick.
        self.take_in_file();
        if self.conflict.is_some() {
            return Err(io::Error::other("choose between the two texts first"));
        }
        self.unreadable.clone().map_or(Ok(()), |why| Err(io::Error::other(why)))?;
        if self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        let bytes = self.stored.encode(&self.text);
        let mut file =
            atomic_write_file::AtomicWriteFile::open(self.path.canonicalize().as_ref().unwrap_or(&self.path))?;
        file.write_all(&bytes)?;
        file.commit()?;
        (self.stored, self.is_ours) = (Stored::decode(&bytes)?, true);
        Ok(())
    }
}
