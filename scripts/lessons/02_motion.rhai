// Motion: draw() paints a new picture many times a second.
size(800, 600);

fn draw() {
    // clock.time counts seconds, and TAU is a whole turn: so, one turn in 4 seconds.
    let turn = clock.time * TAU / 4;
    background(18, 22, 52);

    // From here on, 0, 0 is the middle of the sun.
    translate(300, 300);

    // sin swings between -1 and 1, so the glow breathes.
    no_stroke();
    fill(255, 90, 90, 55);
    circle(0, 0, 165 + 21 * sin(turn));
    circle(0, 0, 135 + 14 * sin(turn));
    circle(0, 0, 105 + 7 * sin(turn));
    fill(255, 200, 90);
    circle(0, 0, 76);

    no_fill();
    stroke(150, 170, 250, 170);
    circle(0, 0, 210);

    // cos and sin together go round a circle.
    let x = 210 * cos(turn + 2);
    let y = 210 * sin(turn + 2);
    circle(x, y, 58);
    no_stroke();
    fill(70, 200, 190);
    circle(x, y, 32);
    fill(255, 170, 190);
    circle(x + 58 * cos(turn * 3), y + 58 * sin(turn * 3), 11);
}

// Try these:
// - Slow it down: change TAU / 4 to TAU / 12.
// - Send the moon the other way: change both turn * 3 to turn * -3.
// - Make a figure of eight: let y = 120 * sin(2 * turn + 4);
// - Put // in front of background, and see what it was for.
// - Press F3, wait for one orbit, and press it again. There is now a GIF beside this file.
