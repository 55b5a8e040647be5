//! What a host program can do with a sketch.

use crate::support::{GPU, Live, RED};
use kiln_live::glam::DVec2;
use kiln_live::rhai::{Engine, FnPtr, NativeCallContext};
use kiln_live::{Error, Gpu, Options, Sketch, VariableError};

fn extended(source: &str, interpret: bool, extension: fn(&mut Engine)) -> Live {
    let open = |path, options| {
        Sketch::open(path, &GPU, Options { extension: Some(Box::new(extension)), interpret, ..options })
    };
    let mut live = Live::prepare(&[("sketch.rhai", source)], open);
    live.run(1);
    live
}

#[test]
fn a_hosts_functions_and_types_leave_a_loop_native_and_may_call_back() {
    #[derive(Clone)]
    struct Tally(i64);
    let register = |engine: &mut Engine| {
        engine
            .register_type_with_name::<Tally>("Tally")
            .register_fn("tally", || Tally(0))
            .register_fn("add", |tally: &mut Tally, n: i64| tally.0 += n)
            .register_fn("len", |tally: &mut Tally| tally.0)
            .register_fn("twice", |call: NativeCallContext, f: FnPtr| {
                (0..2).try_for_each(|_| f.call_within_context::<()>(&call, ()))
            });
    };
    let source = "let t = tally(); let n = 0; fn draw() { for i in 0..100 { t.add(i); twice(|| n += 1); } print([t.len(), n]); }";
    for interpret in [false, true] {
        let mut live = extended(source, interpret, register);
        assert_eq!(live.run(1).output(), "[4950, 200] | [9900, 400]");
        live.run_until(|live| live.sketch.status().native_functions.contains(&"draw".into()) != interpret);
        let frames = live.run(1).sketch.status().frames;
        assert_eq!(live.printed().pop().unwrap(), format!("[{}, {}]", 4950 * frames, 200 * frames));
        assert!(live.edit("twice", "twcie").error().to_string().contains("Did you mean `twice`?"));
        assert!(live.save("tally().add(0.5);").error().message.contains("(Tally, float)"));
    }
}

#[test]
fn a_hosts_function_can_take_the_place_of_a_built_in_and_its_panic_is_an_error() {
    let register = |engine: &mut Engine| {
        _ = engine.register_fn("sqrt", |_: f64| 7.0).register_fn("fail", || -> i64 { panic!("on purpose") })
    };
    let mut live = extended("let sum = 0.0; for i in 0..1000 { sum += sqrt(4.0); } print(sum);", false, register);
    assert_eq!(live.output(), "7000.0");
    assert_eq!(live.save("\nfn draw() { fail(); }").error_line(), 2);
}

#[test]
fn variables_are_read_and_set_on_either_thread() {
    let source =
        "let n = 1; const K = 2; let at = vec2(1, 2); let names = [\"a\"]; fn draw() { print(`${n} ${names}`); }";
    for spawns in [false, true] {
        let open = |path, options| {
            if spawns { Sketch::spawn(path, &GPU, options, || {}) } else { Sketch::open(path, &GPU, options) }
        };
        let mut live = Live::prepare(&[("sketch.rhai", source)], open);
        live.run_until(|live| live.sketch.status().frames > 0);
        let sketch = &mut live.sketch;
        assert_eq!(
            (sketch.get("n"), sketch.get("n"), sketch.get("at")),
            (Ok(1_i64), Ok(1.0), Ok(DVec2::new(1.0, 2.0)))
        );
        assert!(matches!(sketch.get::<bool>("n"), Err(VariableError::WrongType { .. })));
        assert_eq!(
            (sketch.set("K", 3_i64), sketch.set("m", 3_i64)),
            (Err(VariableError::Constant("K".into())), Err(VariableError::Missing("m".into())))
        );
        sketch.set("n", String::from("new")).unwrap();
        sketch.with_variable("names", |names| names.as_array_mut().unwrap().push("b".into())).unwrap();
        assert_eq!(sketch.get("n"), Ok(String::from("new")));
        live.run_until(|live| live.printed().contains(&r#"new ["a", "b"]"#.into()));
        if spawns {
            live.save("fn draw() { loop { } }").run_until(|live| live.sketch.stuck_at().is_some());
            assert_eq!(live.sketch.get::<i64>("n"), Err(VariableError::Busy));
        }
    }
}

#[test]
fn two_sketches_from_strings_keep_apart_and_follow_the_hosts_clock() {
    let source =
        "let n = 0; let seen = vec2(0, 0); fn draw() { n += 1; seen = vec2(clock.time, clock.dt); background(n); }";
    let [mut one, mut other] = [(); 2].map(|()| Sketch::from_source(source, &GPU, Options::default()));
    for time in [10.0, 10.5] {
        one.set_time(time);
        one.frame().unwrap();
    }
    other.frame().unwrap();
    assert_eq!(one.get("seen"), Ok(DVec2::new(10.5, 0.5)));
    one.set_source(&source.replace("n += 1", "n += 10"));
    one.frame().unwrap();
    one.reload();
    one.frame().unwrap();
    assert_eq!([one, other].map(|mut sketch| sketch.pixels().unwrap().get_pixel(0, 0)[0]), [22, 1]);
}

#[test]
fn a_hosts_device_with_no_extra_features_draws_or_refuses_in_words() {
    let adapter = Gpu::headless().unwrap().adapter;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let gpu = Gpu::new(adapter, device, queue);
    let mut sketch = Sketch::from_source(
        r#"smooth(true); let f = Fbo(9, 9, #{ format: "rgba16f" }); with f { background("red"); } f.draw(0, 0);
        with Camera() { sphere(0.1).draw(#{ wireframe: true }); } text("a", 50, 50);"#,
        &gpu,
        Options::default(),
    );
    sketch.frame().unwrap();
    assert_eq!((sketch.pixels().unwrap().get_pixel(4, 4).0, &sketch.status().error), (RED, &None));
    sketch.set_source(r#"Fbo(9, 9, #{ format: "rgba32f" });"#);
    sketch.frame().unwrap();
    assert!(sketch.status().error.as_ref().unwrap().message.contains("rgba32f"));
}

#[test]
fn a_lost_device_is_an_error_and_never_a_panic() {
    let source = "let f = Fbo(9, 9); fn draw() { with f { circle(1, 1, 5); } f.pixels; Image(4, 4).draw(0, 0); cube(9).draw(); }";
    let gpu = Gpu::headless().unwrap();
    let mut sketch = Sketch::from_source(source, &gpu, Options::default());
    sketch.frame().unwrap();
    gpu.device.destroy();
    let failure = (0..9).find_map(|_| sketch.frame().err()).unwrap();
    assert!(matches!(failure, Error::Gpu(_)) && failure.to_string().contains("Start the sketch again"));
    sketch.texture();
    assert!(sketch.pixels().is_err());
}
