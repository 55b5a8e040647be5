// The mouse and keys, and a function of your own that draws an eye.
size(800, 600);

let hue = 110;

// A function gives a name to some lines. Each call hands it an x, a y and a radius.
fn eye(x, y, radius) {
    // Whatever is moved or turned inside these braces is put back after them.
    with transform() {
        translate(x, y);
        rotate(atan2(mouse.y - y, mouse.x - x));    // face the mouse
        fill(255, 246, 228);
        circle(0, 0, radius);
        fill(hsb(hue + x / 14 + y / 20, 190, 200));
        circle(radius * 0.36, 0, radius * 0.56);
        fill(24, 18, 44);
        let pupil = if mouse.pressed { 0.48 } else { 0.28 };
        circle(radius * 0.42, 0, radius * pupil);
    }
}

// This one is called for you, when a key goes down.
fn key_pressed(key) {
    if key == "space" { hue += 40; }
}

fn draw() {
    background(240, 104, 84);
    for row in 0..5 {
        for column in 0..7 {
            let radius = 40 + 12 * sin(clock.time * TAU / 4 + column + row * 2);
            eye(70 + column * 110, 80 + row * 110, radius);
        }
    }
}

// Try these:
// - Move the mouse, hold its button, and press the space bar.
// - Make them shy: add + PI after atan2(...), inside rotate's brackets.
// - After the two loops, add one that rides along: eye(mouse.x, mouse.y + 1, 90);
// - Give another key a job: if key == "r" { hue = random(255); }
