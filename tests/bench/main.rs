//! How long the live loop takes, from outside: the real program under Xvfb, timed to the moment
//! that a pixel changes on the screen. Run it with `make bench`.

#[path = "../suite/desktop.rs"]
mod desktop;
mod editing;

use desktop::Desktop;
use std::time::{Duration, Instant};

const STARTS: usize = 7;
const SAVES: u8 = 41;

/// `SHADE` is replaced for each save, and the corner shows it.
const MARKER: &str = r#"blend("alpha"); no_stroke(); fill(SHADE); rect(0, 0, 20, 20);"#;

/// The same, in a fragment shader.
const SHADER_MARKER: &str = "if (gl_FragCoord.x < 20.0) fragColor = vec4(vec3(float(SHADE) / 255.0), 1);";

/// A name, the file, and its text.
fn shader_cases() -> [(&'static str, &'static str, String); 4] {
    let ripples = include_str!("../../scripts/gallery/ripples.frag").trim_end().trim_end_matches('}');
    let foil = include_str!("../../scripts/gallery/foil.rhai")
        .replace("float sweep", "if (m.position.y < 20.0) return vec4(vec3(float(SHADE) / 255.0), 1); float sweep")
        .replace("with foil {", "with foil { rect(-400, -300, 20, 20);");
    let marker = SHADER_MARKER.replace("fragColor", "result");
    let relief = include_str!("../../scripts/gallery/relief.rhai")
        .replace("1.0);\n        }`,\n});", &format!("1.0); {marker} }}`}});"));
    [
        (
            "a gradient, as a .frag",
            "toy.frag",
            format!(
                "void mainImage(out vec4 fragColor, vec2 at) {{ fragColor = vec4(at / iResolution.xy, 0, 1); {SHADER_MARKER} }}"
            ),
        ),
        ("ripples.frag", "toy.frag", format!("{ripples} {SHADER_MARKER} }}")),
        ("the material in foil.rhai", "sketch.rhai", foil),
        ("the program in relief.rhai", "sketch.rhai", relief),
    ]
}

fn helpers(lines: usize) -> String {
    (0..lines / 4)
        .map(|n| format!("fn helper{n}(x) {{\n    let y = x * {n} + sin(x);\n    circle(x, y, 3);\n}}\n"))
        .collect()
}

fn cases() -> [(&'static str, String); 5] {
    let welcome = include_str!("../../scripts/welcome.rhai").trim_end().trim_end_matches('}');
    let particles = "let dots = []; for i in 0..1000 { dots.push(#{ x: random(800), y: random(600) }); }
        fn update() { for i in 0..dots.len() { dots[i].x = (dots[i].x + 1) % 800; } }";
    let big_state = r#"let points = []; for i in 0..100_000 { points.push([i % 800, i / 800]); }
        let cloud = Vbo(#{ vertices: points, mode: "points" });"#;
    let helpers = helpers(2_000);
    [
        ("one circle", format!("fn draw() {{ background(0); circle(400, 300, 50); {MARKER} }}")),
        ("welcome.rhai", format!("{welcome} {MARKER} }}")),
        (
            "1,000 particles",
            format!(
                "{particles}\nfn draw() {{ background(0); for dot in dots {{ circle(dot.x, dot.y, 3); }} {MARKER} }}"
            ),
        ),
        (
            "100,000-vertex Vbo",
            format!("{big_state}\nfn draw() {{ background(0); cloud.draw(#{{ count: 1000 }}); {MARKER} }}"),
        ),
        ("2,000 lines", format!("{helpers}fn draw() {{ background(0); helper7(30); {MARKER} }}")),
    ]
}

fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let milliseconds = |index: usize| times[index].as_secs_f64() * 1e3;
    format!("{:.0} ({:.0})", milliseconds(times.len() / 2), milliseconds(times.len() - 1))
}

fn main() {
    // Shaders that Mesa kept from an earlier run would flatter this one.
    let cache = tempfile::TempDir::new().unwrap();
    // SAFETY: no other thread exists yet, so nothing can be reading the environment.
    unsafe { std::env::set_var("MESA_SHADER_CACHE_DIR", cache.path()) };
    let (desktop, folder) = (Desktop::start(), tempfile::TempDir::new().unwrap());
    println!("Milliseconds: median (slowest).");
    editing::run(&desktop, &folder.path().join("sketch.rhai"));
    println!("\n| Sketch | Start to first frame | Save to new frame |\n|---|---|---|");
    for (name, file, source) in
        cases().map(|(name, source)| (name, "sketch.rhai", source)).into_iter().chain(shader_cases())
    {
        let sketch = folder.path().join(file);
        let save = |shade: u8| std::fs::write(&sketch, source.replace("SHADE", &shade.to_string())).unwrap();
        let time_to_show = |program: &desktop::Program, shade: u8, since: Instant| {
            program.wait_for(name, || desktop.pixel(10, 10) == [shade; 3]);
            since.elapsed()
        };
        let starts = (0..STARTS).map(|run| {
            save(200 + run as u8);
            let began = Instant::now();
            time_to_show(&desktop.launch(&sketch, &[]), 200 + run as u8, began)
        });
        let starts = summary(starts.collect());

        save(100);
        let program = desktop.launch(&sketch, &[]);
        time_to_show(&program, 100, Instant::now());
        let saves = (1..=SAVES).map(|shade| {
            // Uneven gaps, so that saves land all through the frame.
            std::thread::sleep(Duration::from_millis(100 + u64::from(shade) * 7 % 17));
            let began = Instant::now();
            save(shade);
            time_to_show(&program, shade, began)
        });
        println!("| {name} | {starts} | {} |", summary(saves.collect()));
    }
}
