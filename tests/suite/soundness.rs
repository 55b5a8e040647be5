//! Script code that runs where machine code might not expect it.

use crate::support::{Live, both_ways};

const ROWS: &str = "let rows = []; for i in 0..40 { rows.push([i, i, i]); }";

#[test]
fn a_method_named_like_a_built_in_does_not_hide_what_the_callback_does() {
    for method in ["find", "map", "filter", "some", "all", "for_each", "retain", "drain", "index_of"] {
        let emptying = format!(
            "{ROWS} fn {method}(x) {{ this.id == x }}
            fn draw() {{ let total = 0; for r in rows {{ [1].{method}(|x| {{ rows = []; true }}); total += r[0]; }} print(total); }}"
        );
        assert_eq!(both_ways(&emptying), "780", "{method}");
        let changing = format!(
            "let settings = #{{ k: 1.0 }}; let points = []; points.pad(100, #{{ x: 1.0 }}); fn {method}(x) {{ this.id == x }}
            fn draw() {{
                let sum = 0.0;
                for p in points {{ sum += settings.k * p.x; [1].{method}(|x| {{ settings.k += 1.0; true }}); }}
                print(sum);
            }}"
        );
        assert_eq!(both_ways(&changing), "5050.0", "{method}");
    }
}

#[test]
fn a_built_in_keeps_its_own_types_from_a_method_of_the_same_name() {
    let source = r#"fn split(x) { this.a } fn pad(a, b) { 0 }
        fn draw() {
            let total = 0;
            for i in 0..99 { let l = []; l.pad(2, 0); total += "a b".split(" ").len() + #{ a: 1 }.split(0) + l.len(); }
            print(total);
        }"#;
    assert_eq!(both_ways(source), "495");
}

#[test]
fn a_method_may_replace_a_value_that_is_in_no_variable() {
    let source =
        r#"fn draw() { let s = "a b"; for i in 0..99 { "a b".remove(" "); (s + i).replace("a", "long"); } print(s); }"#;
    assert_eq!(both_ways(source), "a b");
}

#[test]
fn a_closure_under_a_computed_key_is_found() {
    for (name, method) in [("click", "fn click() { this.id }"), ("len", ""), ("clear", ""), ("draw", "")] {
        let key = format!(r#""{}".to_lower()"#, name.to_uppercase());
        for storing in ["button[KEY] = CLOSURE", "button.set(KEY, CLOSURE)", "button[KEY] = 0; button[KEY].arm()"] {
            let storing = storing.replace("KEY", &key).replace("CLOSURE", "|| { rows = []; button.len }");
            let source = format!(
                "{ROWS} let button = #{{}}; button.set(`l${{'e'}}n`, 0); {storing}; {method} fn arm() {{ this = || {{ rows = []; }}; }}
                fn update() {{ let total = 0; for r in rows {{ button.{name}(); total += r[0]; }} print(total); }}"
            );
            assert_eq!(both_ways(&source), "780", "{source}");
        }
    }
}

#[test]
fn a_closure_that_an_earlier_version_stored_is_found() {
    let mut live = Live::new(&format!(
        "{ROWS} let button = #{{}}; fn click() {{ this.id }} fn draw() {{ button.click = || {{ rows = []; }}; }}"
    ));
    let walking = "let total = 0; for k in 0..9999 { } for r in rows { button.click(); total += r[0]; } print(total);";
    assert_eq!(live.edit("button.click = || { rows = []; };", walking).output(), "780");
    assert!(live.sketch.status().native_functions.contains(&"draw".into()));
}

#[test]
fn a_closure_that_the_plan_could_not_foresee_is_an_error_and_never_runs() {
    for pressing in ["button.click()", "press()"] {
        let live = Live::new(&format!(
            r#"{ROWS} let button = #{{}}; button["CLICK".to_lower()] = 0; button = button.map(|key| || {{ rows = []; }});
            fn click() {{ this.id }} fn press() {{ button.click(); }}
            fn draw() {{ for k in 0..9999 {{ }} for r in rows {{ {pressing}; print(r[0]); }} }}"#
        ));
        assert!(live.error().message.contains("machine code cannot follow"), "{}", live.error());
    }
}

#[test]
fn a_closure_can_call_itself_through_the_variable_that_it_captures() {
    for (start, place) in [("()", "walk"), ("[0]", "walk[0]"), ("#{}", "walk.on")] {
        let source = format!(
            "fn draw() {{ for k in 0..clock.frame + 1 {{
                let walk = {start};
                {place} = |n| {{ let s = 1; for i in 0..n {{ s += {place}.call(i); }} s }};
                print({place}.call(3));
            }} }}"
        );
        assert_eq!(both_ways(&source), "8");
    }
    let binding =
        "fn draw() { let m = #{ n: 1 }; const F = |k| this.n += k; let both = || [m, F]; m.call(F, 2); print(m.n); }";
    assert_eq!(both_ways(binding), "3");
}

#[test]
fn recursion_through_callbacks_goes_as_deep_either_way() {
    let source = "fn deep(n) { if n == 0 { 0 } else { [1].map(|x| deep(n - 1))[0] + 1 } } print(deep(600));";
    assert_eq!(both_ways(source), "600");
}
