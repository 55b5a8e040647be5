//! What sketches can do beyond standard Rhai, and that the rest is unchanged.

use crate::support::{Live, output};

#[test]
fn top_level_runs_then_setup_then_update_and_draw() {
    let mut live = Live::new(
        r#"fn draw() { print(`draw ${clock.frame} ${clock.time * 60}`); }
        fn update() { print("update"); }
        fn setup() { print("setup"); }
        print("top");"#,
    );
    assert_eq!(live.run(1).output(), "top | setup | update | draw 0 0.0 | update | draw 1 1.0");
}

#[test]
fn functions_and_closures_share_the_top_level_variables() {
    let source = "const STEP = 2; let total = 0; let list = [];
        fn add() { total += STEP; push(list, total); }
        let add_more = || total += 10;
        add(); add_more.call(); [1, 2].for_each(|| add());
        print(`${total} ${list} ${len(list)} ${14 in list} ${global::STEP}`);";
    assert_eq!(output(source), "16 [2, 14, 16] 3 true 2");
}

#[test]
fn locals_and_parameters_hide_top_level_and_built_in_names() {
    let source = "let x = 1; let width = width / 2;
        fn f(x) { let height = x; for x in 7..8 { print(x); } try { throw 9; } catch (x) { print(x); } x + height }
        { let x = 5; print([1].map(|n| n + x)); }
        print(f(3)); print(x); print(width); print(height);";
    assert_eq!(output(source), "[6] | 7 | 9 | 6 | 1 | 400.0 | 600.0");
}

#[test]
fn values_are_still_copied() {
    let source = "let a = [1]; let b = a; let inside = #{ a: a, w: width };
        fn change(list) { list.push(2); }
        change(a); call(change, a); change.call(a); b.push(3); inside.a.push(4); inside.w += 1;
        print(`${a} ${b} ${inside}`);";
    assert_eq!(output(source), r#"[1] [1, 3] #{"a": [1, 4], "w": 801.0}"#);
}

#[test]
fn closures_still_capture_locals() {
    let source = "fn counter() { let n = 0; || { n += 1; n } }
        let a = counter(); let b = counter(); a.call(); a.call();
        print(`${a.call()} ${b.call()}`);";
    assert_eq!(output(source), "3 1");
}

#[test]
fn a_method_on_an_item_can_read_and_change_its_list() {
    let source = "let birds = [#{ x: 1 }, #{ x: 2 }, #{ x: 4 }];
        fn steer(i) {
            this.x += 10;
            print(birds[i].x);
            for (other, j) in birds { if j != i { this.x += other.x; } }
            birds[2].x += 100;
        }
        birds[0].steer(0); birds[-2].steer(1);
        let copy = birds; birds[0].x = 0;
        print(copy.map(|b| b.x));";
    assert_eq!(output(source), "11 | 12 | [17, 133, 204]");
}

#[test]
fn a_method_may_move_its_own_item() {
    let source = "let list = [#{ n: 1 }, #{ n: 2 }];
        fn promote() { list.shift(); list.push(#{ n: 3 }); this.n += 10; }
        list[1].promote();
        let copy = list; list[0].n = 0;
        print(copy.map(|item| item.n));";
    assert_eq!(output(source), "[12, 3]");
}

#[test]
fn methods_nest_through_this_and_through_closures_in_maps() {
    let source = "let world = #{ wind: 5, birds: [#{ x: 0, fly: || this.x += world.wind + world.birds.len() }] };
        fn step() { for i in 0..this.birds.len() { this.birds[i].fly(); } this.count() }
        fn count() { this.wind += 1; world.wind }
        print(world.step()); print(world.birds[0].x);";
    assert_eq!(output(source), "6 | 6");
}

#[test]
fn a_list_can_be_read_while_a_closure_goes_through_it() {
    let source = "let list = [1, 2, 3];
        fn larger(n) { list.filter(|other| other > n).len() }
        print(list.map(|n| larger(n)));
        list.for_each(|| this += list[0]);
        list.retain(|n| n > list[0]);
        list.sort(|a, b| b - a + list.len() * 0);
        list.push(0);
        print(list);";
    assert_eq!(output(source), "[2, 1, 0] | [4, 3, 0]");
}

#[test]
fn a_change_to_a_list_during_for_each_is_refused_not_lost() {
    let live = Live::new("let list = [1];\nlist.for_each(||\nlist.push(2));");
    assert_eq!(live.error_line(), 3);
}

#[test]
fn a_method_on_a_property_of_a_built_in_type_writes_back() {
    let source = "let p = #{ at: vec2(1, 2) }; let m = Mesh(#{ vertices: [[1, 1]] });
        fn double() { this *= 2; }
        p.at.x.double(); m.vertices[0].x.double();
        print(p.at); print(m.vertices);";
    assert_eq!(output(source), "vec2(2, 2) | array([[2, 1, 0]])");
}

#[test]
fn a_built_in_method_wins_and_a_function_that_uses_this_is_no_callback() {
    let source = r#"let mesh = Mesh(#{ vertices: [[0, 0], [9, 0], [0, 9]] }); let thing = #{ name: "thing", turn: 0 };
        fn draw() { print(this.name); }
        fn rotate(angle) { this.turn += angle; }
        fn update() { mesh.draw(); thing.draw(); rotate(1); thing.rotate(2); print(`${mesh.uploads} ${thing.turn}`); }"#;
    assert_eq!(output(source), "thing | 1 2");
}

#[test]
fn integers_and_floats_both_do_for_a_number() {
    let source = "size(3, 2.4); let all = [];
        for x in 0..width { all.push(x); }
        for x in 0.5..=height { all.push(x); }
        for x in range(0, width, 2) { all.push(x); }
        for x in range(0, 1, 0.5) { all.push(x); }
        all.pad(width * 4, 0);
        print(all); print([sqrt(4), sin(0), floor(7), floor(2.5), clamp(5, 0, 3), max(1, 2.5), atan2(0, 1), 2 ** 0.0]);";
    assert_eq!(output(source), "[0, 1, 2, 1, 2, 0, 2, 0.0, 0.5, 0, 0, 0] | [2.0, 0.0, 7, 2.0, 3, 2.5, 0.0, 1.0]");
}

#[test]
fn vectors_and_colours_are_values() {
    let source = r##"let a = vec2(3, 4); let b = a; b.x = 0; a += b * 2; a /= 2;
        print(`${a} ${b.length()} ${-b == vec2(0, -4)} ${cross(vec3(1, 0, 0), vec3(0, 1, 0))} ${vec2(0).normalize()}`);
        let c = Color("#f80"); let d = c; d.a = 7;
        print([c, d, Color(9, 8), Color([1, 2, 3]), Color("TEAL", 5), hsb(85, 255, 255), hsb(255 + 170, 255, 100)]);"##;
    let colours = "[Color(255, 136, 0, 255), Color(255, 136, 0, 7), Color(9, 9, 9, 8), Color(1, 2, 3, 255), \
        Color(0, 128, 128, 5), Color(0, 255, 0, 255), Color(0, 0, 100, 255)]";
    assert_eq!(output(source), format!("vec2(1.5, 6) 4.0 true vec3(0, 0, 1) vec2(0, 0) | {colours}"));
}

#[test]
fn random_repeats_for_a_seed_and_stays_in_range() {
    let draws = |seed: &str| {
        output(&format!("{seed} print(random()); fn draw() {{ print(random(5, 6)); print(noise(0.5)); }}"))
    };
    assert_eq!(draws(""), draws(""));
    assert_eq!(draws("random_seed(4);"), draws("random_seed(4);"));
    let (plain, seeded) = (draws(""), draws("random_seed(4);"));
    assert!(plain.split('|').zip(seeded.split('|')).all(|(a, b)| a != b), "{plain} against {seeded}");
    let source = "let all = []; for i in 0..2000 { all.push(random(5, 6)); } all.sort();
        print(all[0] >= 5 && all[0] < 5.01 && all[-1] < 6 && all[-1] > 5.99);";
    assert_eq!(output(source), "true");
}

#[test]
fn noise_is_smooth_uses_its_range_and_takes_any_number() {
    for call in ["noise(t)", "noise(t, t * 0.3)", "noise(t, 2, t * 0.3)", "noise(t, 2, 3, t * 0.3)"] {
        let source = format!(
            "fn at(t) {{ {call} }}
            let low = 1; let high = 0; let jump = 0;
            for i in 0..8000 {{ let t = i * 0.05; low = min(low, at(t)); high = max(high, at(t)); jump = max(jump, abs(at(t) - at(t + 0.01))); }}
            print([low > 0 && low < 0.2, high < 1 && high > 0.8, jump < 0.06, at(1) != at(2), at(1e300) <= 1, at(0.0 / 0.0) <= 1]);
            print([low, high, jump]);"
        );
        let found = output(&source);
        assert!(!found.contains("false"), "{call}: {found}");
    }
}

#[test]
fn the_rest_of_rhai_is_unchanged() {
    let source = r#"let m = #{ a: [#{ b: 2 }], none: () }; let keys = [0]; let kind = "x";
        fn double(n) { n * 2 }
        fn int.half() { this / 2 }
        print([m.a[keys[0]].b, m["a"][0]["b"], m.none?.c ?? 5, Fn("double").call(4), keys.map(double), 8.half()]);
        print(switch kind { "x" if m.a.len() == 1 => 1, _ => 2 });
        let n = 0; do { n += 1; } until n == 3;
        print(loop { n += 1; if n > 4 { break n + m.a[0].b; } });
        kind += "y"; kind.pad(3, '.'); print(kind); print(type_of(vec2(0)));
        return; print("unreachable");"#;
    assert_eq!(output(source), "[2, 2, 5, 8, [0], 4] | 1 | 7 | xy. | vec2");
}
