//! Preprocessed GLSL as tokens, and what its top level declares.

use foldhash::HashSet;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// The white space and the directives before it, which hold the line numbers.
    pub gap: &'a str,
    pub text: &'a str,
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| is_letter(c) && !c.is_ascii_digit())
}

/// A word or a number is one token, and so is each other character.
pub fn tokenize(mut code: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        let mut rest = code.trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        let Some(first) = rest.chars().next() else { return tokens };
        let len = if is_letter(first) { rest.find(|c| !is_letter(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        tokens.push(Token { gap: &code[..code.len() - rest.len()], text: &rest[..len] });
        code = &rest[len..];
    }
}

/// A `uniform` statement that gives a default.
pub struct Initialised {
    pub tokens: Range<usize>,
    /// The places of the names that it declares, and whether each has a default.
    pub names: Vec<(usize, bool)>,
}

#[derive(Default)]
pub struct Outline<'a> {
    /// Every word outside functions, brackets and initialisers. That takes in all declared names.
    pub declared: HashSet<&'a str>,
    pub functions: HashSet<&'a str>,
    pub initialised: Vec<Initialised>,
}

impl<'a> Outline<'a> {
    pub fn of(tokens: &[Token<'a>]) -> Self {
        let mut outline = Self::default();
        let (mut depth, mut uniform_from, mut in_initialiser) = (0_usize, None, false);
        let mut names: Vec<(usize, bool)> = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map_or("", |next| next.text);
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                // A block's members are declared too.
                word if depth == 1 && uniform_from.is_some() && !in_initialiser => _ = outline.declared.insert(word),
                _ if depth > 0 => {}
                "uniform" => (uniform_from, names) = (Some(at), Vec::new()),
                "=" => {
                    in_initialiser = true;
                    names.last_mut().into_iter().for_each(|name| name.1 = true);
                }
                "," => in_initialiser = false,
                ";" => {
                    in_initialiser = false;
                    if let Some(from) = uniform_from.take().filter(|_| names.iter().any(|name| name.1)) {
                        // The first word is the type.
                        outline.initialised.push(Initialised { tokens: from + 1..at + 1, names: names.split_off(1) });
                    }
                }
                word if is_word(word) && !in_initialiser => {
                    outline.declared.insert(word);
                    outline.functions.extend((next == "(").then_some(word));
                    names.push((at, false));
                }
                _ => {}
            }
        }
        outline
    }
}
