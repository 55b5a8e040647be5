// A tree of 8,191 branches, drawn by a function that calls itself.
size(800, 600);

fn branch(length, depth) {
    stroke(120 + depth * 6, 220 - depth * 10, 90);
    stroke_width(depth * 0.6 + 0.5);
    line(0, 0, 0, -length);
    if depth == 0 { return; }
    translate(0, -length);
    for side in [-1, 1] {
        with transform() {
            rotate(side * 0.42 + 0.04 * sin(clock.time));
            branch(length * 0.76, depth - 1);
        }
    }
}

fn draw() {
    background(14, 16, 28);
    translate(400, 600);
    branch(140, 12);
}
