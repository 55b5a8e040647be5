use crate::support::Live;
use kiln_live::{Event, Key, MouseButton, NamedKey};

fn after(live: &mut Live, events: &[Event]) -> String {
    live.printed();
    events.iter().for_each(|event| live.sketch.send(*event));
    live.run(1).output()
}

#[test]
fn keys_call_back_and_can_be_asked_about() {
    let mut live = Live::new(
        r#"fn key_pressed(key) { print(`+${key}`); } fn key_released() { print("-"); }
        fn draw() { print([key_down("A"), key_down(" "), key_down("left")]); }"#,
    );
    let (a, space, left) = (Key::Character('A'), Key::Named(NamedKey::Space), Key::Named(NamedKey::Left));
    assert_eq!(
        after(&mut live, &[Event::KeyPressed(a), Event::KeyPressed(space)]),
        "+a | +space | [true, true, false]"
    );
    let events = [Event::KeyReleased(Key::Character('a')), Event::KeyPressed(left), Event::KeyPressed(left)];
    assert_eq!(after(&mut live, &events), "- | +left | [false, true, true]");
}

#[test]
fn a_click_within_one_frame_is_seen_where_it_landed() {
    let mut live = Live::new(
        "fn mouse_pressed(button) { print(`${button} ${mouse.x} ${mouse.pressed}`); }
        fn mouse_dragged() { print(`drag ${mouse.y}`); } fn mouse_released() { print(mouse.pressed); }
        fn mouse_scrolled(notches) { print(notches); } fn mouse_moved() { print(mouse.previous); }",
    );
    let to = |x, y| Event::MouseMoved { x, y };
    let (down, up) = (Event::MousePressed(MouseButton::Right), Event::MouseReleased(MouseButton::Right));
    assert_eq!(
        after(&mut live, &[to(1.0, 1.0), to(3.0, 4.0), down, to(5.0, 6.0), up]),
        "vec2(0, 0) | right 3.0 true | drag 6.0 | false"
    );
    assert_eq!(after(&mut live, &[Event::MouseScrolled(-1.0), to(0.0, 0.0)]), "-1.0 | vec2(5, 6)");
}

#[test]
fn a_key_let_go_during_a_pause_does_not_stay_down() {
    let mut live = Live::new(r#"fn draw() { print(key_down("a")); }"#);
    assert_eq!(after(&mut live, &[Event::KeyPressed(Key::Character('a'))]), "true");
    live.sketch.set_paused(true);
    assert_eq!(after(&mut live, &[Event::KeyReleased(Key::Character('a'))]), "");
    live.sketch.step();
    assert_eq!(live.run(3).output(), "false");
}
