//! Rewrites preprocessed GLSL of any age as version 450, keeping its line numbers.

use super::dialects::{self, NEWER_FUNCTIONS, NEWER_KEYWORDS};
use super::tokens::{Outline, Token, is_word};
use crate::shader::StageKind;
use foldhash::HashSet;
use std::borrow::Cow;

/// Added to a name that version 450 has another use for.
pub const SUFFIX: &str = "_kiln";
/// Starts the name of a variable that holds a uniform's default, which glslang would drop.
pub const DEFAULT_OF: &str = "kiln_default_of_";

/// Nothing declares this, so glslang reports the line that it is put on.
pub const ENDLESS: &str = "kiln_endless_loop";

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Main,
    Shadertoy,
    Material,
}

impl Form {
    pub fn of(outline: &Outline, kind: StageKind) -> Option<Self> {
        let forms = [("main", Self::Main), ("mainImage", Self::Shadertoy), ("shade", Self::Material)];
        let possible = if kind == StageKind::Vertex { &forms[..1] } else { &forms };
        possible.iter().find(|(name, _)| outline.functions.contains(name)).map(|(_, form)| *form)
    }
}

/// With `hide_newer`, a function that the user defines hides the newer built-in one of its name.
pub fn rewrite(tokens: &[Token], outline: &Outline, kind: StageKind, form: Form, hide_newer: bool) -> String {
    let [keywords, functions]: [HashSet<_>; 2] =
        [NEWER_KEYWORDS, NEWER_FUNCTIONS].map(|list| list.split(' ').collect());
    let mut declarations: Vec<String> = Vec::new();
    let mut dropped_until = None;
    let mut rename = |(at, token): (usize, &Token<'_>)| -> Cow<str> {
        let (word, next) = (token.text, tokens.get(at + 1).map_or("", |next| next.text));
        // Everything binds by name, so layouts say nothing that we need.
        match (word, next) {
            ("precision", "highp" | "mediump" | "lowp") => dropped_until = Some(";"),
            ("layout", "(") => dropped_until = Some(")"),
            _ => {}
        }
        if dropped_until.is_some() {
            dropped_until.take_if(|end| *end == word);
            return "".into();
        }
        if super::loops::never_ends(&tokens[at..]) {
            return format!("for ({ENDLESS};;); for").into();
        }
        let is_own_name = (keywords.contains(word) && !is_word(next))
            || (word == "texture" && next != "(")
            || (hide_newer && functions.contains(word) && outline.functions.contains(word));
        let is_declared = outline.declared.contains(word);
        let provided = || {
            dialects::provision(word, kind)
                .filter(|provision| !is_declared || (provision.renamed.is_some() && word.starts_with("gl_")))
        };
        match dialects::keyword(word, kind).or_else(provided) {
            Some(provision) => {
                if !declarations.contains(&provision.declaration) {
                    declarations.push(provision.declaration);
                }
                provision.renamed.map_or_else(|| word.to_owned().into(), Cow::Owned)
            }
            None if is_own_name
                || (is_declared && dialects::provision(word, kind).is_some_and(|ours| ours.renamed.is_some())) =>
            {
                format!("{word}{SUFFIX}").into()
            }
            None => word.to_owned().into(),
        }
    };
    let mut words: Vec<Cow<str>> = tokens.iter().enumerate().map(&mut rename).collect();

    for statement in &outline.initialised {
        let mut copy = String::new();
        for at in statement.tokens.clone() {
            copy += if tokens[at].gap.is_empty() { "" } else { " " };
            copy += match statement.names.iter().find(|(name, _)| *name == at) {
                Some((_, true)) => DEFAULT_OF,
                Some((_, false)) => "kiln_unused_",
                None => "",
            };
            copy += &words[at];
        }
        *words[statement.tokens.end - 1].to_mut() += &copy;
    }

    let (before, after) = match form {
        Form::Main => ("", ""),
        Form::Shadertoy => ("", dialects::SHADERTOY_MAIN),
        Form::Material => (dialects::MATERIAL, dialects::MATERIAL_MAIN),
    };
    let mut code = format!(
        "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : enable\n{before}{}\n",
        declarations.concat()
    );
    for (token, word) in tokens.iter().zip(&words) {
        for line in token.gap.split_inclusive('\n') {
            let is_dropped =
                ["#version", "#extension", "#pragma"].iter().any(|start| line.trim_start().starts_with(start));
            code += if is_dropped { "\n" } else { line };
        }
        code += word;
    }
    code + " " + after + "\n"
}
