// A mesh joins points into triangles, and blends their colours.
size(800, 600);

// A point of a mesh is a vertex. In a strip, each makes a triangle with the two before it.
let sky = Mesh(#{
    mode: "triangle_strip",
    vertices: [[0, 0], [800, 0], [0, 380], [800, 380]],
    colors: ["#35407e", "#22285c", "#ffc98a", "#f58f80"],
});

// A longer strip goes top, bottom, top, bottom, from left to right.
let hill = Mesh(#{ mode: "triangle_strip" });
const STEPS = 100;

fn draw() {
    background(0);
    sky.draw();
    fill(255, 240, 205);
    circle(230, 215, 62);

    for layer in 0..5 {
        hill.clear();
        for i in 0..=STEPS {
            let x = i * width / STEPS;
            let bump = noise(x / 170 + clock.time * (layer + 1) * 0.06, layer * 7);
            hill.add_vertex(x, 370 + layer * 62 - 190 * bump);
            hill.add_color(hsb(226 - layer * 14, 110 + layer * 16, 175 - layer * 33));
            hill.add_vertex(x, 440 + layer * 62);
            hill.add_color(hsb(262 - layer * 18, 110, 255 - layer * 36));
        }
        hill.draw();
    }
}

// Try these:
// - In the panel, click More and then "on top", to see the triangles.
// - Set STEPS to 8, and look at them again.
// - Give one corner of the sky a new colour: change "#35407e" to "teal".
// - Read the same vertices another way: hill.draw(#{ mode: "lines" });
