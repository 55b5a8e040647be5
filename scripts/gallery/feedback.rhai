// Each frame draws the last one, a little larger and dimmer. An Fbo cannot read itself, so two take turns.
size(800, 600);

// Floats fade all the way to black, where bytes would leave a ghost.
let front = Fbo(width, height, #{ format: "rgba16f" });
let back = Fbo(width, height, #{ format: "rgba16f" });

fn draw() {
    with back {
        clear(0);
        translate(width / 2, height / 2);
        with transform() {
            rotate(0.035 * cos(clock.time * 0.15));
            scale(1.016);
            tint(252, 250, 253);
            front.draw(-width / 2, -height / 2);
        }
        blend("add");
        let turn = arange(12) * TAU / 12 + clock.time * 0.7;
        let reach = 60 + 16 * sin(clock.time * 5 + turn * 3);
        circles(stack([cos(turn) * reach, sin(turn) * reach], 1), 4, hsb(arange(12) * 12 + clock.time * 20 + 130, 190, 255, 130));
    }
    let spare = front;
    front = back;
    back = spare;
    blend("alpha");
    tint(255);
    front.draw(0, 0);
}
