//! Indents code as it is typed.

use super::document::with_plain_endings;
use egui::TextBuffer;
use egui::text::{CCursor, CharIndex};
use std::ops::Range;

const INDENT: &str = "    ";

pub struct Indenting<'a>(pub &'a mut String);

impl TextBuffer for Indenting<'_> {
    fn is_mutable(&self) -> bool {
        true
    }

    fn as_str(&self) -> &str {
        self.0
    }

    fn insert_text(&mut self, text: &str, at: CharIndex) -> usize {
        self.0.insert_text(text, at)
    }

    fn delete_char_range(&mut self, range: Range<CharIndex>) {
        self.0.delete_char_range(range);
    }

    fn insert_text_at(&mut self, cursor: &mut CCursor, typed: &str, _: usize) {
        let before = &self.0[..self.0.byte_index_from_char_index(cursor.index).0];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start().len()];
        let step = if indent.starts_with('\t') { "\t" } else { INDENT };
        let (removed, added) = match typed {
            "\n" if line.trim_end().ends_with(['{', '[', '(']) => (0, format!("\n{indent}{step}")),
            "\n" => (0, format!("\n{indent}")),
            "\t" => (0, step.into()),
            "}" | "]" | ")" if line == indent && line.ends_with(step) => (step.len(), typed.into()),
            _ => (0, with_plain_endings(typed)),
        };
        let start = CharIndex(cursor.index.0 - removed);
        self.0.delete_char_range(start..cursor.index);
        cursor.index = CharIndex(start.0 + self.0.insert_text(&added, start));
    }

    fn type_id(&self) -> std::any::TypeId {
        std::any::TypeId::of::<Indenting<'static>>()
    }
}
