//! The text of `NAME.params.json`. Each entry is read and written by itself, so a bad one harms no other.

use crate::script::{Chosen, ParamValue};
use regex_lite::{Captures, Regex};
use serde_json::{Map, Value};
use std::sync::LazyLock;

/// Far more than an entry needs. The parser recurses once for each level.
const MOST_DEPTH: usize = 32;

/// Strings, comments, words and punctuation: enough to tell where an entry ends.
/// A `#` straight after a colon is a colour that lacks its quotes, and not a comment.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|:[ \t]*#\w+|(?://|#)[^\r\n]*|/\*(?s:.*?)\*/|\w+|\S"#)
        .expect("it is a constant")
});

pub struct Entry {
    /// The comments and space before it.
    lead: String,
    /// From its name to the end of its value, as it stands in the file.
    text: String,
    pub line: usize,
    pub name: String,
    /// The latest first, or why it cannot be used.
    pub values: Result<Vec<Chosen>, String>,
}

#[derive(Default)]
pub struct ParamText {
    /// The comments before the opening brace.
    head: String,
    pub entries: Vec<Entry>,
    /// The comments before the closing brace.
    after_entries: String,
    /// The comments after the closing brace.
    tail: String,
    /// The line from which entries cannot be told apart, and why. Such a text must not be written back.
    pub damage: Option<(usize, &'static str)>,
}

impl ParamText {
    pub fn parse(text: &str) -> Self {
        let mut parsed = Self::default();
        parsed.damage = parsed.split(text).err().map(|(at, why)| (line_at(text, at), why));
        parsed
    }

    fn split(&mut self, text: &str) -> Result<(), (usize, &'static str)> {
        let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*") || token.starts_with('#');
        let mut tokens = TOKEN.find_iter(text).filter(|token| !is_comment(token.as_str()));
        let Some(opening) = tokens.next() else {
            self.head = text.into();
            return Ok(());
        };
        if opening.as_str() != "{" {
            return Err((opening.start(), "it does not start with `{`"));
        }
        self.head = text[..opening.start()].into();
        let mut lead = String::new();
        let mut start = None;
        let mut end = opening.end();
        let mut depth = 0;
        while let Some(token) = tokens.next() {
            let symbol = token.as_str();
            let is_between_entries = depth == 0 && matches!(symbol, "," | "}");
            if start.is_none() {
                lead += &text[end..token.start()];
            }
            match symbol {
                "{" | "[" if depth == MOST_DEPTH => return Err((token.start(), "it is nested too deeply")),
                "{" | "[" => depth += 1,
                "}" | "]" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if !is_between_entries {
                start.get_or_insert(token.start());
            }
            // An entry also ends at its own closing brace, so a missing comma costs nothing.
            if depth == 0
                && matches!(symbol, "," | "}")
                && let Some(start) = start.take()
            {
                let stop = if is_between_entries { end } else { token.end() };
                self.entries.push(Entry::parse(std::mem::take(&mut lead), &text[start..stop], line_at(text, start)));
            }
            end = token.end();
            if is_between_entries && symbol == "}" {
                self.after_entries = lead;
                self.tail = text[end..].into();
                return tokens.next().map_or(Ok(()), |more| Err((more.start(), "there is more after its last `}`")));
            }
        }
        Err((start.unwrap_or(end), "a `}` or a `\"` is missing"))
    }

    /// No values takes the entry away.
    pub fn set(&mut self, name: &str, values: Vec<Chosen>) {
        let Some(latest) = values.first() else { return self.entries.retain(|entry| entry.name != name) };
        let old = self.entries.iter().rposition(|entry| entry.name == name);
        let mut fields = vec![("value".to_owned(), serde_json::json!(latest.value))];
        fields.push(("default".into(), serde_json::json!(latest.default)));
        if values.len() > 1 {
            fields.push(("earlier".into(), serde_json::json!(values[1..])));
        }
        // Keys that mean nothing here may mean something to whoever wrote them.
        let is_ours = |key: &str| ["value", "default", "earlier"].iter().any(|ours| key.eq_ignore_ascii_case(ours));
        if let Some(Ok((_, Value::Object(before)))) = old.map(|index| name_and_value(&self.entries[index].text)) {
            fields.extend(before.into_iter().filter(|(key, _)| !is_ours(key)));
        }
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{}: {value}", Value::from(&**key))).collect();
        let text = format!("{}: {{ {} }}", Value::from(name), fields.join(", "));
        match old {
            Some(index) => {
                self.entries[index].text = text;
                self.entries[index].values = Ok(values);
            }
            None => {
                let index = self.entries.iter().position(|entry| entry.name.as_str() > name);
                let entry = Entry { lead: String::new(), text, line: 0, name: name.into(), values: Ok(values) };
                self.entries.insert(index.unwrap_or(self.entries.len()), entry);
            }
        }
    }

    pub fn text(&self) -> String {
        let lines = |indent: &str, comments: &str| match comments.trim() {
            "" => String::new(),
            comments => format!("{indent}{comments}\n"),
        };
        let mut text = lines("", &self.head) + "{\n";
        for (index, entry) in self.entries.iter().enumerate() {
            let comma = if index + 1 < self.entries.len() { "," } else { "" };
            text += &format!("{}  {}{comma}\n", lines("  ", &entry.lead), entry.text);
        }
        format!("{text}{}}}\n{}", lines("  ", &self.after_entries), lines("", &self.tail))
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

impl Entry {
    fn parse(lead: String, text: &str, line: usize) -> Self {
        let (name, values) = match name_and_value(text) {
            Ok((name, value)) => (name, values(&value)),
            Err(why) => {
                let first = TOKEN.find(text).map_or("", |token| token.as_str());
                (first.trim_matches(['"', '\'']).to_owned(), Err(why))
            }
        };
        Self { lead, text: text.into(), line, name, values }
    }
}

/// JSON5 is JSON with what people add by hand, such as trailing commas.
fn name_and_value(entry: &str) -> Result<(String, Value), String> {
    let entry = TOKEN.replace_all(entry, |token: &Captures| match token[0].to_ascii_lowercase() {
        word if word == "true" || word == "false" => word,
        word if word.starts_with('#') => String::new(),
        _ => token[0].to_owned(),
    });
    let map: Map<String, Value> = json5::from_str(&format!("{{{entry}}}")).map_err(|_| "it is not JSON")?;
    map.into_iter().next().ok_or_else(|| "it is empty".into())
}

fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    let in_any_case = || object.as_object()?.iter().find(|(other, _)| other.eq_ignore_ascii_case(key));
    object.get(key).or_else(|| Some(in_any_case()?.1))
}

fn values(entry: &Value) -> Result<Vec<Chosen>, String> {
    let earlier = match field(entry, "earlier") {
        Some(list) => list.as_array().ok_or("its `earlier` is not a list")?.as_slice(),
        None => &[],
    };
    let chosen = |object| Ok(Chosen { value: param_value(object, "value")?, default: param_value(object, "default")? });
    std::iter::once(entry).chain(earlier).map(chosen).collect()
}

fn param_value(object: &Value, key: &str) -> Result<ParamValue, String> {
    let value = field(object, key).ok_or_else(|| format!("it has no `{key}`"))?;
    serde_json::from_value(value.clone()).map_err(|_| format!("its `{key}` is not a number, true, false or text"))
}
