// Triangle strips: a point on each edge of the path, turn and turn about, makes a ribbon.
size(800, 500);

const STEPS = 90;
let ribbon = Mesh(#{ mode: "triangle_strip" });

fn weave(lane) {
    let drift = clock.time * 0.08;
    ribbon.clear();
    for i in 0..=STEPS {
        let along = i * 1.0 / STEPS;
        let middle = 85 + lane * 55 + 190 * (noise(along * 0.9 - drift, lane * 0.16) - 0.5);
        let half = 46 * sin(along * 6 + lane * 1.3 - clock.time * 0.6);
        let hue = 135 + lane * 17 + along * 45;
        ribbon.add_vertex(along * width, middle - half);
        ribbon.add_color(hsb(hue, 150, 255, 225));
        ribbon.add_vertex(along * width, middle + half);
        ribbon.add_color(hsb(hue + 14, 220, 150, 120));
    }
}

fn draw() {
    background(14, 14, 26);
    for lane in 0..7 {
        weave(lane);
        // Each draw keeps the points that it was given, so one mesh serves every lane.
        ribbon.draw();
    }
}
