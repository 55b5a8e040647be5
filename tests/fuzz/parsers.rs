//! One target for all the parsers, so that they are built once. `PARSER` picks one. Run it with `make fuzz`.

#![no_main]

use kiln_live::fuzzing;
use std::sync::LazyLock;

static PARSER: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    // The product catches the panics of the shader translators, so only one in our own code is a finding.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|at| at.file().contains("naga-") || at.file().contains("spirv-")) {
            abort(panic);
        }
    }));
    match std::env::var("PARSER").as_deref() {
        Ok("obj") => fuzzing::obj,
        Ok("ply") => fuzzing::ply,
        Ok("shader") => fuzzing::shader,
        Ok("script") => fuzzing::script,
        Ok("editor") => fuzzing::editor,
        _ => panic!("set PARSER to obj, ply, shader, script or editor"),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
