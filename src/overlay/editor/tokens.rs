//! Splits code into the pieces that get a colour of their own. It takes any text, however broken.

use logos::Logos;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(skip r"\s+")]
pub enum Kind {
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    Comment,
    #[regex(r#""([^"\\\n]|\\.)*"?"#)]
    #[regex(r"'([^'\\\n]|\\.)'")]
    #[regex(r"`[^`]*`")]
    Text,
    #[regex(r"[0-9][0-9a-zA-Z_]*(\.[0-9][0-9a-zA-Z_]*)?")]
    Number,
    #[regex(
        "let|const|fn|if|else|for|in|while|loop|do|until|switch|return|break|continue|with|this|true|false|import|export|as|try|catch|throw|private",
        priority = 10
    )]
    Keyword,
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Name,
    Other,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// In bytes.
    pub span: Range<usize>,
}

pub fn tokens(text: &str) -> Vec<Token> {
    Kind::lexer(text).spanned().map(|(kind, span)| Token { kind: kind.unwrap_or(Kind::Other), span }).collect()
}

/// The one that holds this byte.
pub fn token_at(tokens: &[Token], byte: usize) -> Option<&Token> {
    tokens.get(tokens.partition_point(|token| token.span.end <= byte)).filter(|token| token.span.contains(&byte))
}
