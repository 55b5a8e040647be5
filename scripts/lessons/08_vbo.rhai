// Mesh against Vbo: the same picture, for far fewer bytes.
// The graphics card can draw only what has been sent to it. That is an upload.
size(800, 600);
stroke_width(2);
text_size(20);

const DOTS = 2000;
let turn = arange(DOTS) * TAU / DOTS;       // an array: 2000 numbers, worked on all at once
let reach = 85 + 45 * sin(turn * 41) + 10 * sin(turn * 6);
let points = stack([reach * cos(turn * 7), reach * sin(turn * 7)], 1);
let rainbow = hsb(120 + reach * 0.9, 190, 240);

let mesh = Mesh(#{ mode: "line_loop", vertices: points, colors: rainbow });
let vbo = Vbo(mesh);
let at = 0;

fn update() {
    let ink = hsb(25 + clock.time * 8, 150, 255);
    // Change one colour of a Mesh, and it uploads all 2000 for you.
    mesh.colors[at] = ink;
    // A Vbo uploads only what you tell it to: one colour, which is 4 bytes.
    vbo.write_colors([ink], at);
    at = (at + 1) % DOTS;
}

fn show(shape, name, y) {
    with transform() {
        translate(160, y);
        text(name + " has sent\n" + shape.uploaded_bytes / 1000 + " kB", 155, 0);
        rotate(clock.time * 0.1);
        shape.draw();
    }
}

fn draw() {
    background(14, 16, 34);
    show(mesh, "Mesh", 152);
    show(vbo, "Vbo", 448);
}

// Click More in the panel. Try these, and read "now" under Meshes:
// - Compare the rows: 8 kB in each frame for mesh, and 4 B for vbo.
// - Set DOTS to 4000. The Mesh sends twice as much, and the Vbo still sends 4 B.
// - Put // in front of mesh.colors[at]. A Mesh that does not change uploads nothing.
// - Swap write_colors for vbo.upload_colors(mesh.colors); and the two rows agree.
