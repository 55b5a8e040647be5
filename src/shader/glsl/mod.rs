//! A stage from GLSL as people write it, by way of glslang and SPIR-V.
//!
//! naga's own GLSL reader will not do: it zeroes global initialisers and runs both sides of `&&`.

mod dialects;
mod explain;
mod glslang;
mod loops;
mod rewrite;
mod spirv;
mod tokens;

use super::depth;
use super::source::section_marker;
use super::stage::{Port, Stage, deepest_cause};
use super::{Includes, Origin, Result, Shape, StageKind, Text};
use explain::explain;
use naga::{Expression, Handle, Literal, Module, Statement};
use rewrite::{DEFAULT_OF, Form, SUFFIX, rewrite};
use std::path::Path;
use tokens::{Outline, tokenize};

const LIGHTS: &str = "kiln/lights.glsl";
/// Counting each time that one is included.
const MAX_INCLUDES: usize = 2_000;

/// Undoes the renaming of the user's own names.
pub fn as_written(text: &str) -> String {
    text.replace(SUFFIX, "")
}

/// The lines that are for this stage, with the others blank so that line numbers hold.
fn own_lines(code: &str, kind: StageKind) -> String {
    let mut section = None;
    let own = |line: &str| {
        let marker = section_marker(line);
        section = marker.or(section);
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let is_blanked = ["version", "extension", "line"].iter().any(|name| directive.starts_with(name));
        match marker.is_some() || is_blanked || section.is_some_and(|section| section != kind) {
            true => "\n".to_owned(),
            false => line.replace("$HEADER$", &dialects::kivy_header(kind)) + "\n",
        }
    };
    code.lines().map(own).collect()
}

/// Returns the code, and the texts that its `#line`s refer to by number.
fn preprocess(text: &Text, kind: StageKind, includes: &mut dyn Includes) -> Result<(String, Vec<Text>)> {
    depth::check(&text.code, text)?;
    let (mut texts, mut refusal) = (vec![text.clone()], None);
    let mut include = |name: &str, from: &str| {
        let origin = &texts[from.parse().unwrap_or(0)].origin;
        let found = match name {
            _ if texts.len() > MAX_INCLUDES => {
                Err(format!("this includes more than {MAX_INCLUDES} files\nLook for a file that includes itself."))
            }
            LIGHTS => Ok(Text::new(Origin::File(LIGHTS.into()), include_str!("lights.glsl"))),
            _ => includes.read(Path::new(&name.replace('\\', "/")), origin),
        };
        let found =
            found.and_then(|text| depth::check(&text.code, &text).map(|()| text).map_err(|error| error.message));
        let found = found.map_err(|why| _ = refusal.get_or_insert(why)).ok()?;
        let code = own_lines(&found.code, kind);
        texts.push(found);
        Some(((texts.len() - 1).to_string(), code))
    };
    let code = format!(
        "#version 450\n#extension GL_GOOGLE_include_directive : enable\n#line 1 \"0\"\n{}",
        own_lines(&text.code, kind)
    );
    match glslang::preprocess(kind, &code, &mut include) {
        Ok(code) => Ok((code, texts)),
        Err(log) => {
            let error = explain(&log, &texts);
            Err(refusal.map(|why| error.place.error(why)).unwrap_or(error))
        }
    }
}

pub fn parse(text: &Text, kind: StageKind, includes: &mut dyn Includes) -> Result<Stage> {
    let (code, texts) = preprocess(text, kind, includes)?;
    depth::check(&code, text)?;
    let tokens = tokenize(&code);
    let outline = Outline::of(&tokens);
    let form = Form::of(&outline, kind);
    let compile =
        |hide_newer| glslang::compile(kind, &rewrite(&tokens, &outline, kind, form.unwrap_or(Form::Main), hide_newer));
    let redefines_builtin = |log: &String| log.contains("same parameter") || log.contains("same return type");
    let words = compile(false).or_else(|log| if redefines_builtin(&log) { compile(true) } else { Err(log) });
    let words = words.map_err(|log| match log.contains("Missing entry point") {
        true => text.at_word("").error(format!(
            "this {kind} shader has nowhere to start\nGive it `void main()`. A fragment shader may have `mainImage` or `vec4 shade(Material m)` instead."
        )),
        false => explain(&log, &texts),
    })?;

    let unsupported = |why: String| {
        text.at_word("main")
            .error(format!("this shader uses something that cannot be run here: {why}\nWrite that part another way."))
    };
    let (words, interfaces) = spirv::patch(&words).ok_or_else(|| unsupported("a way of passing samplers".into()))?;
    let options = naga::front::spv::Options {
        adjust_coordinate_space: false,
        strict_capabilities: false,
        block_ctx_dump_prefix: None,
    };
    let module = naga::front::spv::Frontend::new(words.into_iter(), &options)
        .parse()
        .map_err(|error| unsupported(deepest_cause(&error)))?;
    let main = module
        .functions
        .fetch_if(|function| function.name.as_deref() == Some("main"))
        .ok_or_else(|| unsupported("no `main`".into()))?;

    let mut ports = Vec::new();
    for ((handle, global), interface) in module.global_variables.iter().zip(interfaces) {
        if let Some((interface, shape)) = interface.zip(Shape::of(&module, global.ty)) {
            let name = as_written(global.name.as_deref().filter(|_| !interface.is_block).unwrap_or_default());
            Port::whole(handle, &name, interface.is_input, interface.interpolation).split(&shape, &mut ports);
        }
    }
    Ok(Stage {
        kind,
        text: text.clone(),
        defaults: defaults(&module, &module.functions[main]),
        module,
        main,
        arguments: Vec::new(),
        result: None,
        ports,
        is_shadertoy: form == Some(Form::Shadertoy),
        sizes_points: tokens.iter().any(|token| token.text == "gl_PointSize"),
    })
}

/// glslang works each default out, and stores it at the start of `main`.
fn defaults(module: &Module, main: &naga::Function) -> Vec<(String, Vec<f64>)> {
    let mut found = Vec::new();
    let mut pending = vec![&main.body];
    while let Some(block) = pending.pop() {
        for statement in block {
            match statement {
                Statement::Block(inner) => pending.push(inner),
                Statement::Store { pointer, value } => {
                    if let (Expression::GlobalVariable(global), Expression::Constant(constant)) =
                        (&main.expressions[*pointer], &main.expressions[*value])
                        && let Some(name) = module.global_variables[*global]
                            .name
                            .as_deref()
                            .and_then(|name| name.strip_prefix(DEFAULT_OF))
                    {
                        found.push((as_written(name), numbers_in(module, module.constants[*constant].init)));
                    }
                }
                _ => {}
            }
        }
    }
    found
}

fn numbers_in(module: &Module, constant: Handle<Expression>) -> Vec<f64> {
    match &module.global_expressions[constant] {
        Expression::Literal(Literal::F32(number)) => vec![f64::from(*number)],
        Expression::Literal(Literal::I32(number)) => vec![f64::from(*number)],
        Expression::Literal(Literal::U32(number)) => vec![f64::from(*number)],
        Expression::Literal(Literal::Bool(truth)) => vec![f64::from(*truth)],
        Expression::Constant(inner) => numbers_in(module, module.constants[*inner].init),
        Expression::Compose { components, .. } => {
            components.iter().flat_map(|part| numbers_in(module, *part)).collect()
        }
        _ => Vec::new(),
    }
}
