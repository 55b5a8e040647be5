//! Explains why a file could not be parsed.

use super::{habits, starting_lower};
use crate::script::Diagnostic;
use crate::script::source::Sources;
use regex_lite::{Captures, Regex};
use rhai::{LexError, ParseError, ParseErrorType, Position};
use std::sync::LazyLock;

/// The lines of the code, with spaces for its comments and with its texts filled in, so that no column moves.
fn blanked(text: &str) -> Vec<String> {
    static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r##"//.*|/\*(?s:.*?)\*/|#"(?s:.*?)"#|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"##)
            .expect("it is tested")
    });
    let blank = |found: &Captures| -> String {
        let is_comment = found[0].starts_with('/');
        let keeps = |c: char| c == '\n' || (!is_comment && "\"'`\\".contains(c));
        found[0]
            .chars()
            .map(|c| {
                if keeps(c) {
                    c
                } else if is_comment {
                    ' '
                } else {
                    '_'
                }
            })
            .collect()
    };
    NOT_CODE.replace_all(text, blank).split('\n').map(str::to_owned).collect()
}

/// A line and a column, both from 0.
type Spot = (usize, usize);

fn closer(opener: char) -> Option<char> {
    "([{".find(opener).and_then(|at| ")]}".chars().nth(at))
}

/// The first bracket that has no partner.
fn lone_bracket(lines: &[String]) -> Option<(Spot, String)> {
    let indent = |line: usize| lines[line].len() - lines[line].trim_start().len();
    let unclosed = |(spot, opener): (Spot, char)| {
        (spot, format!("this `{opener}` is never closed\nAdd `{}` where it ends.", closer(opener).unwrap_or_default()))
    };
    let count = |bracket: char| lines.iter().map(|line| line.matches(bracket).count()).sum::<usize>();
    let lacking: String =
        "([{".chars().filter(|opener| closer(*opener).is_some_and(|end| count(*opener) > count(end))).collect();
    let mut open: Vec<(Spot, char)> = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        for (column, c) in line.chars().enumerate() {
            // Where one is missing, the layout shows which: a later `}` has been taken for it.
            let is_out_of_line = |&((opened, _), opener): &(Spot, char)| {
                let starts_line = column == indent(number) && lacking.contains(opener);
                starts_line && ((c == '}' && column < indent(opened)) || line.starts_with("fn "))
            };
            match open.last().copied() {
                Some(last) if is_out_of_line(&last) => return Some(unclosed(last)),
                _ if closer(c).is_some() => open.push(((number, column), c)),
                Some((_, opener)) if closer(opener) == Some(c) => _ = open.pop(),
                Some(last) if ")]}".contains(c) && lacking.contains(last.1) => return Some(unclosed(last)),
                _ if ")]}".contains(c) => {
                    return Some((
                        (number, column),
                        format!("this `{c}` closes nothing\nRemove it, or add the bracket that opens it."),
                    ));
                }
                _ => {}
            }
        }
    }
    open.pop().map(unclosed)
}

fn in_general(kind: &ParseErrorType) -> String {
    let cure = match kind {
        ParseErrorType::MissingToken(token, _) if token == "{" => {
            return "there should be a `{` here\nPut braces round the block, even if it is one statement.".into();
        }
        ParseErrorType::MissingToken(token, _) => {
            format!("Add `{token}` here, or look for a slip just before this point.")
        }
        ParseErrorType::BadInput(LexError::UnterminatedString) => {
            return "this text is never closed\nWhere it ends, add the quote or backtick that it starts with.".into();
        }
        ParseErrorType::UnexpectedEOF => return "the file ends in the middle of a statement\nFinish it.".into(),
        ParseErrorType::Reserved(word) if rhai::is_valid_identifier(word) => {
            return format!("`{word}` is a word that Rhai keeps for itself\nChoose another name, such as `my_{word}`.");
        }
        ParseErrorType::Reserved(sign) => format!("Rhai keeps `{sign}` for itself, so write this another way."),
        ParseErrorType::VariableExpected => {
            "A name starts with a letter, and cannot be one of Rhai's own words, such as `loop` or `in`.".into()
        }
        ParseErrorType::WrongFnDefinition => {
            return "a function cannot be inside a block or another function\nMove it to the top level of the file."
                .into();
        }
        ParseErrorType::AssignmentToConstant(_) => "Declare it with `let` instead of `const`.".into(),
        ParseErrorType::FnDuplicatedDefinition(..) => "Rename one of the two, or remove it.".into(),
        ParseErrorType::ExprTooDeep => "Split it into several statements.".into(),
        _ => "Look for a slip at this point, or just before it.".into(),
    };
    format!("{}\n{cure}", starting_lower(kind))
}

/// `text` is what Rhai was given.
pub fn syntax(ParseError(kind, position): &ParseError, text: &str, sources: &Sources) -> Diagnostic {
    /// Patterns are not tried on a line that is longer than anyone types.
    const LONGEST_LINE: usize = 2_000;
    let lines = blanked(text);
    let line = position.line().unwrap_or(1).clamp(1, lines.len()) - 1;
    let habit_on = |line: usize| {
        let (column, advice) = habits::find(Some(&lines[line]).filter(|line| line.len() < LONGEST_LINE)?)?;
        Some(((line, column), advice))
    };
    // Rhai notices some slips only at the first word of the next line.
    let starts_line = lines[line].chars().take(position.position().unwrap_or(1) - 1).all(char::is_whitespace);
    let before = (0..line).rfind(|line| !lines[*line].trim().is_empty()).filter(|_| starts_line);
    let ends_line = lines[line].chars().skip(position.position().unwrap_or(1) - 1).all(char::is_whitespace);
    let unended = || match (&**kind, if ends_line { Some(line) } else { before }) {
        (ParseErrorType::MissingToken(token, _), Some(before)) if token == ";" || token == "," => {
            let spot = (before, lines[before].trim_end().chars().count());
            Some((spot, format!("a `{token}` is missing at the end of this line\nAdd `{token}` here.")))
        }
        _ => None,
    };
    let is_in_text = matches!(**kind, ParseErrorType::BadInput(LexError::UnterminatedString));
    let better = habit_on(line)
        .or_else(|| before.and_then(habit_on))
        .or_else(|| lone_bracket(&lines).filter(|((at, _), _)| *at <= line && !is_in_text))
        .or_else(unended);
    match better {
        Some(((line, column), advice)) => {
            let [line, column] = [line, column].map(|number| u16::try_from(number + 1).unwrap_or(1));
            Diagnostic::new(&advice, sources.locate(Position::new(line, column)))
        }
        None => Diagnostic::new(&in_general(kind), sources.locate(*position)),
    }
}
