//! Finds the `for` that counts away from its end. It is an easy slip, and costs seconds a frame.

use super::tokens::Token;

/// Up to the bracket that closes the first token's, or the first `;` outside brackets.
fn enclosed<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let (mut depth, mut words) = (0, Vec::new());
    for token in tokens {
        depth += i32::from(matches!(token.text, "(" | "{")) - i32::from(matches!(token.text, ")" | "}"));
        words.push(token.text);
        if depth <= 0 && (matches!(words[0], "(" | "{") || matches!(token.text, ";" | "}")) {
            break;
        }
    }
    words
}

/// Whether `tokens` start with such a loop, with no other way out.
pub fn never_ends(tokens: &[Token]) -> bool {
    let Some((Token { text: "for", .. }, rest)) = tokens.split_first() else { return false };
    let header = enclosed(rest);
    let parts: Vec<_> = header.split(|word| *word == ";").collect();
    let [["(", "int" | "float", name, "=", ..], [tested, towards @ ("<" | ">"), bound @ ..], [step @ .., ")"]] =
        parts[..]
    else {
        return false;
    };
    let step = step.concat();
    let change = match step.strip_prefix(name).or(step.strip_suffix(name)).map(|change| change.split_at_checked(2)) {
        Some(Some(("++", ""))) => Some(1.0),
        Some(Some(("--", ""))) => Some(-1.0),
        Some(Some(("+=", by))) => by.parse().ok(),
        Some(Some(("-=", by))) => by.parse().ok().map(|by: f64| -by),
        _ => None,
    };
    let goes_away = change.is_some_and(|change| if *towards == "<" { change <= 0.0 } else { change >= 0.0 });
    let may_leave = |body: &[&str]| {
        let changes_a_side = |words: &[&str]| {
            let is_side = |word: &str| word == *name || (bound.contains(&word) && super::tokens::is_word(word));
            matches!(words, [word, "=", _] | [word, "+" | "-" | "*" | "/", "=" | "+" | "-"] | ["+" | "-", "+" | "-", word] if is_side(word))
        };
        body.iter().any(|word| matches!(*word, "break" | "return" | "discard")) || body.windows(3).any(changes_a_side)
    };
    tested == name && goes_away && !bound.contains(&"&") && !may_leave(&enclosed(&rest[header.len()..]))
}
