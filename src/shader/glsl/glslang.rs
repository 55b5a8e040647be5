//! A safe face on glslang. The `glslang` crate can neither preprocess alone nor map I/O after linking.

use crate::shader::StageKind;
use glslang_sys as sys;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;

/// Takes the name to include and that of the includer. Gives a name for the file, and its text.
pub type Includer<'a> = &'a mut dyn FnMut(&str, &str) -> Option<(String, String)>;

/// glslang's log.
type Result<T> = std::result::Result<T, String>;

/// glslang only checks shaders against these, and the device has its own say later.
static LIMITS: LazyLock<sys::glslang_resource_t> = LazyLock::new(|| {
    // SAFETY: this takes no arguments, and may be called from any thread.
    unsafe { sys::glslang_initialize_process() };
    sys::glslang_resource_t {
        max_lights: 8,
        max_clip_planes: 8,
        max_clip_distances: 8,
        max_cull_distances: 8,
        max_texture_coords: 8,
        max_vertex_attribs: 64,
        max_draw_buffers: 8,
        max_samples: 4,
        max_combined_texture_image_units: 80,
        min_program_texel_offset: -8,
        max_program_texel_offset: 7,
        limits: Default::default(),
        // SAFETY: it holds only integers and bools, for which zero is a value.
        ..unsafe { std::mem::zeroed() }
    }
});

const MESSAGES: sys::glslang_messages_t = sys::glslang_messages_t(
    sys::glslang_messages_t::SPV_RULES.0
        | sys::glslang_messages_t::VULKAN_RULES.0
        | sys::glslang_messages_t::SUPPRESS_WARNINGS.0,
);

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("there is no NUL left")
}

/// # Safety
/// `text` must end in a NUL.
unsafe fn rust_text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

fn input(kind: StageKind, code: &CStr) -> sys::glslang_input_t {
    sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage: if kind == StageKind::Vertex { sys::glslang_stage_t::Vertex } else { sys::glslang_stage_t::Fragment },
        client: sys::glslang_client_t::Vulkan,
        client_version: sys::glslang_target_client_version_t::Vulkan1_0,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version: sys::glslang_target_language_version_t::SPIRV1_0,
        code: code.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: MESSAGES,
        resource: &*LIMITS,
        callbacks: sys::glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: std::ptr::null_mut(),
    }
}

/// # Safety
/// The input, and the code that it points to, must outlive the shader.
unsafe fn create(input: &sys::glslang_input_t) -> *mut sys::glslang_shader_t {
    type Options = sys::glslang_shader_options_t;
    let options = Options::AUTO_MAP_BINDINGS | Options::AUTO_MAP_LOCATIONS | Options::VULKAN_RULES_RELAXED;
    // SAFETY: the input has code, so a shader is returned.
    unsafe {
        let shader = sys::glslang_shader_create(input);
        sys::glslang_shader_set_options(shader, options.0);
        shader
    }
}

struct Including<'a> {
    includer: Includer<'a>,
    /// What glslang has been given pointers to. Each part is on the heap, so it never moves.
    lent: Vec<(Box<sys::glsl_include_result_t>, [CString; 2])>,
}

unsafe extern "C" fn include(
    context: *mut c_void,
    name: *const c_char,
    from: *const c_char,
    _depth: usize,
) -> *mut sys::glsl_include_result_t {
    // SAFETY: `preprocess` passed its `Including`, and is waiting. glslang passes C strings.
    let (including, name, from) = unsafe { (&mut *context.cast::<Including>(), rust_text(name), rust_text(from)) };
    let Some((name, text)) = (including.includer)(&name, &from) else { return std::ptr::null_mut() };
    let [name, text] = [name, text].map(|text| c_text(&text));
    let result = sys::glsl_include_result_t {
        header_name: name.as_ptr(),
        header_data: text.as_ptr(),
        header_length: text.count_bytes(),
    };
    &raw mut *including.lent.push_mut((Box::new(result), [name, text])).0
}

pub fn preprocess(kind: StageKind, code: &str, includer: Includer) -> Result<String> {
    let (code, mut including) = (c_text(code), Including { includer, lent: Vec::new() });
    let mut input = input(kind, &code);
    // With a callback for each form, glslang never opens a file itself.
    input.callbacks.include_local = Some(include);
    input.callbacks.include_system = Some(include);
    input.callbacks_ctx = (&raw mut including).cast();
    // SAFETY: `input`, `code` and `including` outlive the shader, whose texts are copied before it goes.
    unsafe {
        let shader = create(&input);
        let outcome = match sys::glslang_shader_preprocess(shader, &input) {
            0 => Err(rust_text(sys::glslang_shader_get_info_log(shader))),
            _ => Ok(rust_text(sys::glslang_shader_get_preprocessed_code(shader))),
        };
        sys::glslang_shader_delete(shader);
        outcome
    }
}

/// `code` must have been preprocessed. Returns SPIR-V.
pub fn compile(kind: StageKind, code: &str) -> Result<Vec<u32>> {
    let code = c_text(code);
    let input = input(kind, &code);
    // SAFETY: `input` and `code` outlive the shader, and the shader outlives the program. SPIR-V is
    // asked for only from a program that linked, and is copied before the program goes.
    unsafe {
        let (shader, program) = (create(&input), sys::glslang_program_create());
        sys::glslang_shader_set_preprocessed_code(shader, code.as_ptr());
        let failed = |status: c_int| status == 0;
        let outcome = if failed(sys::glslang_shader_parse(shader, &input)) {
            Err(rust_text(sys::glslang_shader_get_info_log(shader)))
        } else {
            sys::glslang_program_add_shader(program, shader);
            if failed(sys::glslang_program_link(program, MESSAGES.0)) || failed(sys::glslang_program_map_io(program)) {
                Err(rust_text(sys::glslang_program_get_info_log(program)))
            } else {
                sys::glslang_program_SPIRV_generate(program, input.stage);
                let words = sys::glslang_program_SPIRV_get_ptr(program);
                Ok(std::slice::from_raw_parts(words, sys::glslang_program_SPIRV_get_size(program)).to_vec())
            }
        };
        sys::glslang_program_delete(program);
        sys::glslang_shader_delete(shader);
        outcome
    }
}
