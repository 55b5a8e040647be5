//! A long day in a few minutes, and jobs of ten times the usual size. Run it with `make soak`.

use kiln_live::{Gpu, Options, Sketch};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: cap::Cap<mimalloc::MiMalloc> = cap::Cap::new(mimalloc::MiMalloc, usize::MAX);

const SAVES: u32 = 1_000;
const FRAMES_PER_SAVE: u32 = 100;

/// Each number gives another Fbo, texture, Vbo, shader and machine code. Every tenth is broken in one of four ways.
fn version(n: u32) -> String {
    let slip = |kind| if n % 10 == 9 && n / 10 % 4 == kind { "oops oops" } else { "" };
    let call = |kind| slip(kind).replace(" oops", "();");
    format!(
        "size(96, 96); {}
        let layer = Fbo({}, 32); let picture = Image({}, 16);
        let vbo = Vbo(#{{ vertices: random_array([{}, 2]) * 9 }});
        let shader = Shader(`vec4 shade(Material m) {{ {} return m.color * {n}.0 / 1000.0; }}`); {}
        fn draw() {{
            with layer {{ clear(0); with picture {{ vbo.draw(); }} }}
            background(0); text(`${{clock.frame}}`, 5, 20); {}
            with shader {{ layer.draw(0, 0); }}
            for i in 0..20 {{ circle(i + {n} % 7, 50, 2); }}
        }}",
        slip(0),
        32 + n % 64,
        16 + n % 16,
        3 * (1 + n % 50),
        slip(1),
        call(2),
        call(3)
    )
}

fn resident_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this runs on Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1e3
}

fn soak(gpu: &Gpu) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("soak.rhai");
    let mut sketch = Sketch::open(&path, gpu, Options { fps: Some(60.0), watch: false, ..Options::default() });
    println!(
        "| Saves | Frames | Errors | Heap, MB | Resident, MB | Buffers | Texture views | Bind groups | Pipelines | Shaders |\n|{}",
        "---|".repeat(10)
    );
    for n in 0..SAVES {
        std::fs::write(&path, version(n)).unwrap();
        sketch.reload();
        (0..FRAMES_PER_SAVE).for_each(|_| _ = sketch.frame().unwrap());
        assert_eq!(sketch.status().error.is_some(), n % 10 == 9, "{:?}", sketch.status().error);
        if (n + 1) % 100 == 0 {
            gpu.wait().unwrap();
            let (live, status) = (gpu.device.get_internal_counters().hal, sketch.status());
            let counts =
                [live.buffers, live.texture_views, live.bind_groups, live.render_pipelines, live.shader_modules]
                    .map(|count| count.read().to_string());
            let (heap, resident) = (ALLOCATOR.allocated() as f64 / 1e6, resident_megabytes());
            println!(
                "| {} | {} | {} | {heap:.1} | {resident:.0} | {} |",
                n + 1,
                status.frames,
                status.error_count,
                counts.join(" | ")
            );
        }
    }
}

fn tenfold(gpu: &Gpu) {
    type Job = (&'static str, u32, fn(u32) -> String);
    let jobs: [Job; 3] = [
        ("Vertices in a Vbo", 1_000_000, |n| {
            format!("let v = Vbo(#{{ vertices: random_array([{n}, 2]) }}); fn draw() {{ v.draw(); }}")
        }),
        ("Shapes in a frame", 100_000, |n| {
            format!("fn draw() {{ background(0); for i in 0..{n} {{ circle(i % 797, i % 599, 1); }} }}")
        }),
        ("Lines in a sketch", 2_000, |n| {
            (0..n / 5)
                .map(|i| format!("let v{i} = f{i}(1);\nfn f{i}(x) {{\n  circle(x, {i}, 3);\n  x * 2\n}}\n"))
                .collect()
        }),
    ];
    println!("\n| Job | Usual | Three frames, ms | Heap, MB | Ten times that, ms | Heap, MB |\n|{}", "---|".repeat(6));
    for (name, usual, source) in jobs {
        let cost = |size| {
            let once = || {
                let (before, began) = (ALLOCATOR.allocated(), Instant::now());
                let mut sketch = Sketch::from_source(source(size), gpu, Options::default());
                (0..3).for_each(|_| _ = sketch.frame().unwrap());
                gpu.wait().unwrap();
                assert_eq!(sketch.status().error, None);
                (began.elapsed().as_millis(), ALLOCATOR.allocated().saturating_sub(before) / 1_000_000)
            };
            let (time, heap) = once().min(once());
            format!("{time} | {heap}")
        };
        println!("| {name} | {usual} | {} | {} |", cost(usual), cost(usual * 10));
    }
}

fn main() {
    let gpu = Gpu::headless().unwrap();
    soak(&gpu);
    tenfold(&gpu);
}
