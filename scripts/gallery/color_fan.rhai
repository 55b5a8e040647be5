// A triangle fan: one hub, then points round a rim. Colours blend across each triangle.
size(600, 600);

const WEDGES = 180;
let fan = Mesh(#{ mode: "triangle_fan" });

fn update() {
    fan.clear();
    fan.add_vertex(0, 0);
    fan.add_color(255, 250, 240);
    for i in 0..=WEDGES {
        let angle = i * TAU / WEDGES;
        let ripple = 22 * cos(angle * 9 + clock.time) + 8 * cos(angle * 4 - clock.time * 1.7);
        fan.add_vertex(vec2(230 + ripple, 0).rotated(angle));
        fan.add_color(hsb(i * 255.0 / WEDGES, 210, 255));
    }
}

fn draw() {
    background(18, 18, 28);
    translate(width / 2, height / 2);
    // The tint multiplies a mesh's own colours, so one mesh makes all three layers.
    for (opacity, layer) in [45, 110, 255] {
        with transform() {
            scale(1.08 - layer * 0.17);
            rotate(layer * 0.23);
            tint(255, opacity);
            fan.draw();
        }
    }
}
