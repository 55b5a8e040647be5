use std::fmt;
use std::path::PathBuf;

pub const MOST_WARNINGS: usize = 20;
const MOST_CHARS: usize = 1_000;

/// A place in a sketch's text. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    /// The whole of that line.
    pub text: String,
}

impl Location {
    /// The line, cut down to fit a screen, and how many of its characters come before the column.
    pub fn excerpt(&self) -> (String, usize) {
        const REACH: usize = 70;
        let column = self.column.saturating_sub(1);
        let indent = self.text.chars().take(column).take_while(|c| c.is_whitespace()).count();
        let skipped = indent.max(column.saturating_sub(REACH));
        // Tabs would shift the marker, and other control characters would steer a terminal.
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        (self.text.chars().skip(skipped).take(2 * REACH).map(printable).collect(), column - skipped)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// A function that was running when an error arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub function: String,
    /// `None` for a callback such as `draw`.
    pub from: Option<Location>,
    /// More than 1 where it called itself.
    pub times: usize,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in {}", self.function)?;
        if let Some(from) = &self.from {
            write!(f, ", called from {from}")?;
        }
        if self.times > 1 {
            write!(f, " ({} times)", self.times)?;
        }
        Ok(())
    }
}

/// A fault in a sketch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// What to do about it.
    pub cure: Option<String>,
    /// `None` where the fault is with a whole file.
    pub location: Option<Box<Location>>,
    /// Innermost first.
    pub calls: Vec<Call>,
}

impl Diagnostic {
    /// `text` is the message, then optionally a line break and the cure.
    pub(crate) fn new(text: &str, location: Option<Location>) -> Self {
        // A stray control character is spelled out: it would be invisible, or steer a terminal.
        let spell = |c: char| if c.is_control() && c != '\n' { c.escape_debug().to_string() } else { c.to_string() };
        let text: &str = &text.chars().take(MOST_CHARS).map(spell).collect::<String>();
        let (message, cure) = text.split_once('\n').map_or((text, None), |(message, cure)| (message, Some(cure)));
        Self {
            message: message.to_owned(),
            cure: cure.map(str::to_owned),
            location: location.map(Box::new),
            calls: Vec::new(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            None => write!(f, "{}", self.message)?,
            Some(location) => {
                let (excerpt, before) = location.excerpt();
                write!(f, "{location}: {}\n{:>6} | {excerpt}\n       | {:before$}^", self.message, location.line, "")?;
            }
        }
        for line in self.cure.iter().flat_map(|cure| cure.lines()) {
            write!(f, "\n  {line}")?;
        }
        self.calls.iter().try_for_each(|call| write!(f, "\n  {call}"))
    }
}

impl std::error::Error for Diagnostic {}
