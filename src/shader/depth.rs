//! Refuses code whose tree is so deep that the compilers, which work by recursion, would overflow the stack.

use super::{Result, Text};
use regex_lite::Regex;
use std::sync::LazyLock;

/// `a + b + c` is two levels, and so is `if { } else if { } else { }`.
const MAX_DEPTH: usize = 5_000;

/// Comments and numbers come first, so that the signs within them do not count.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.*?)\*/|\d[\w.]*|\w+|[^\w\s]").expect("it is a constant"));

/// What lies between two brackets.
#[derive(Default)]
struct Group {
    /// The arguments of a call lie side by side. Elsewhere a comma is an operator.
    is_call: bool,
    /// In the present statement or argument.
    operators: usize,
    elses: usize,
    deepest_within: usize,
    deepest_before: usize,
}

impl Group {
    fn depth(&self) -> usize {
        self.deepest_before.max(self.operators + self.elses + self.deepest_within)
    }

    fn start_next(&mut self) {
        self.deepest_before = self.depth();
        self.operators = 0;
        self.deepest_within = 0;
    }
}

/// `code` is that of `text`, before or after its macros are expanded. The preprocessor works by recursion too.
pub fn check(code: &str, text: &Text) -> Result<()> {
    // Each level takes at least one character.
    if code.len() <= MAX_DEPTH {
        return Ok(());
    }
    let mut outer = Vec::new();
    let mut group = Group::default();
    let mut previous = "";
    for token in TOKEN.find_iter(code).map(|token| token.as_str()) {
        match token {
            _ if token.starts_with("//") || token.starts_with("/*") => {}
            "(" | "[" | "{" => {
                let follows_type_or_name = is_word(previous) && previous != "return" || matches!(previous, "]" | ">");
                let inner =
                    Group { is_call: token == "{" || (token == "(" && follows_type_or_name), ..Group::default() };
                outer.push(std::mem::replace(&mut group, inner));
            }
            ")" | "]" | "}" => {
                let depth = group.depth() + 1;
                group = outer.pop().unwrap_or_default();
                group.deepest_within = group.deepest_within.max(depth);
                match token {
                    "}" => group.start_next(),
                    "]" => group.operators += 1,
                    _ => {}
                }
            }
            ";" | "#" => group.start_next(),
            "," if group.is_call => group.start_next(),
            "else" => group.elses += 1,
            _ => group.operators += usize::from(!is_word(token)),
        }
        previous = token;
        if group.depth().max(outer.len()) > MAX_DEPTH {
            return Err(text.at_word("").error(format!(
                "this shader has an expression, or a chain of `else`, more than {MAX_DEPTH} levels deep\n\
                 Split it into shorter statements, or use a loop."
            )));
        }
    }
    Ok(())
}

/// Or a number.
fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphanumeric() || c == '_')
}
