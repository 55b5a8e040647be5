//! Random numbers depend on the text and the seed alone.

use crate::support::{Live, output};

#[test]
fn an_edit_that_leaves_the_calls_in_their_order_changes_no_number() {
    let ways = [
        "for i in 0..4 { fill(\"red\"); print(random()); }",
        "for i in 0..4 { fill(\"blue\"); circle(i, 1, 1); print(random()); }",
        "print(random()); for i in 0..3 { print(random()); }",
        "print(random()); let unrelated = 5; { print(random()); } if true { print(random()); print(random()); }",
        "fn two() { print(random()); print(random()); } two(); fn setup() { two(); }",
        "let k = 0; while k < 4 { let r = random(); k += 1; print(r); }",
    ];
    let expected = output(ways[0]);
    let mut live = Live::new("");
    for way in ways {
        assert_eq!(output(way), expected, "{way}");
        assert_eq!(live.save(way).output(), expected, "after a save: {way}");
    }
}

#[test]
fn a_new_let_leaves_the_other_numbers_alone() {
    let source = "let a = [random()]; for i in 0..2 { a.push(random()); }
        let p = #{ x: random(), speed: 1 }; fn setup() { a.push(random()); }
        fn draw() { a.push(0); print(a.extract(0, 4)); print(p.x); }";
    let mut live = Live::new(source);
    let first = live.output();
    let edited = source.replace("let a", "let b = random(); let a").replace("for i", "const C = random(); for i");
    assert_eq!(live.save(&edited.replace("speed: 1", "speed: 2")).output(), first);
    assert_eq!(live.reload().kept, ["a", "p.x"]);
    assert_eq!(output(&edited), first, "a fresh start sees the same numbers");
    assert_eq!(
        output("let a = random(); let b = a; let a = random(); let c = random(); print(a != b && a != c);"),
        "true"
    );
}

#[test]
fn a_seed_starts_one_sequence_that_runs_on_across_statements_and_into_the_frames() {
    let expected = output("fn draw() { random_seed(7); for i in 0..4 { print(random()); } }");
    let ways = [
        "random_seed(7); print(random()); let a = random(); print(a); print(random()); print(random());",
        "random(); let a = { random_seed(7); random() }; print(a); fn setup() { print(random()); } \
            fn draw() { print(random()); print(random()); }",
        "random_seed(7); random(); random_seed(7.0); for x in random_array(4) { print(x); }",
    ];
    ways.iter().for_each(|way| assert_eq!(output(way), expected, "{way}"));
    assert_ne!(output(&ways[0].replace('7', "8")), expected);
}

#[test]
fn a_reload_does_not_rewind_the_frames_random_stream() {
    for start in ["random();", "random_seed(3);"] {
        let source = format!("let k = 1; {start} fn draw() {{ print(random()); }}");
        let undisturbed = Live::new(&source).run(1).printed().pop().unwrap();
        assert_eq!(Live::new(&source).edit("k = 1", "k = 2").output(), undisturbed);
    }
}
