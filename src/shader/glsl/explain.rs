//! Puts glslang's log in plain words, at the user's line.

use super::as_written;
use super::tokens::{is_word, tokenize};
use crate::shader::{ShaderError, Text};
use crate::suggest::did_you_mean;

const COMMON_WORDS: &str = "abs clamp cos cross distance dot exp floor fract gl_FragColor gl_FragCoord gl_InstanceID gl_Position \
    iMouse iResolution iTime length max min mix mod normalize pow reflect sin smoothstep sqrt step texture texelFetch";

/// The first error. Each of `texts` is known to glslang by its place in the list.
pub fn explain(log: &str, texts: &[Text]) -> ShaderError {
    // A line reads `ERROR: 0:12: 'word' : what is wrong`.
    let line = as_written(log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(log.trim()));
    let located = || {
        let (file, rest) = line.split_once(':')?;
        let (number, rest) = rest.split_once(": '")?;
        let (word, what) = rest.split_once("' : ")?;
        Some((texts.get(file.parse::<usize>().ok()?)?, number.parse::<usize>().ok()?, word, what.trim()))
    };
    let Some((text, number, word, what)) = located() else {
        // A function that has no body is named on the next line, as `name(vf3;`.
        let bodiless =
            log.split_once("(body) found:").and_then(|(_, rest)| Some(as_written(rest.split_once('(')?.0.trim())));
        return match bodiless {
            Some(name) => {
                let text = texts.iter().find(|text| text.code.contains(&name)).unwrap_or(&texts[0]);
                text.at_word(&name)
                    .error(format!("the function `{name}` is called, but has no body\nWrite one for it."))
            }
            None => texts[0].at_word("main").error(format!("{line}\nLook for a slip in the shader's declarations.")),
        };
    };
    let guess = || {
        let words =
            texts.iter().flat_map(|text| tokenize(&text.code)).map(|token| token.text).filter(|word| is_word(word));
        did_you_mean(word, words.chain(COMMON_WORDS.split(' ')))
    };
    let message = if word == super::rewrite::ENDLESS {
        "this loop never ends\nMake its step count towards the end that it tests for.".into()
    } else if what.starts_with("undeclared identifier") {
        let cure = match word {
            "let" => "In GLSL a variable starts with its type, as in `float x = 1.0;`.".into(),
            "clock" | "mouse" => {
                "A material has `m.time` and `m.mouse`. Give a shader anything else as a uniform.".into()
            }
            _ => guess().unwrap_or("Declare it before this line.".into()),
        };
        format!("the shader has nothing called `{word}`\n{cure}")
    } else if word == "string literal" {
        "GLSL has no text\nWrite a colour as numbers from 0 to 1, as in `vec4(1.0, 0.0, 0.0, 1.0)`.".into()
    } else if what.starts_with("syntax error") && what.ends_with("SEMICOLON") {
        "syntax error: a `;` is missing before this point\nLook at the end of the statement before, or for a misspelt type.".into()
    } else if what.starts_with("no matching overloaded function") {
        let cure = guess().map(|guess| guess + " Otherwise, check").unwrap_or("Check".into());
        format!("the shader has no function `{word}` that takes these arguments\n{cure} their number and types.")
    } else if what.starts_with("syntax error") {
        format!("{what}\nLook for a missing `;` or bracket just before this point, or a misspelt type.")
    } else {
        let what = what
            .replace("temp highp ", "")
            .replace("temp ", "")
            .replace("highp ", "")
            .replace("from ' ", "from '")
            .replace("to ' ", "to '")
            .replace("type ' ", "type '");
        let about = if word.is_empty() { String::new() } else { format!("`{word}`: ") };
        format!("{about}{what}\nCheck the names and types on this line of the shader.")
    };
    text.at(number, word).error(message)
}
