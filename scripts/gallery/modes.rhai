// The same eight points, read in each of the eight modes.
size(800, 440);

const MODES = [
    "triangles", "triangle_strip", "triangle_fan", "quads",
    "lines", "line_strip", "line_loop", "points",
];

const POINTS = [[-70, 60], [-72, -20], [-42, -64], [-20, -4], [4, -66], [30, -10], [72, -44], [62, 56]];

let figure = Mesh();

fn update() {
    figure.clear();
    for i in 0..8 {
        let sway = 5 * sin(clock.time * 1.5 + i);
        figure.add_vertex(POINTS[i][0], POINTS[i][1] + sway);
        figure.add_color(hsb(120 + i * 18, 160, 255));
    }
}

fn draw() {
    background(16, 17, 24);
    for (mode, i) in MODES {
        with transform() {
            translate(106 + i % 4 * 196, 116 + i / 4 * 208);
            fill(27, 29, 41);
            rect(-92, -98, 184, 196);
            fill(190, 196, 215);
            text_align("center");
            text(mode, 0, 84);
            translate(0, -12);

            stroke_width(if mode == "points" { 12 } else { 6 });
            tint(255, if i < 4 { 170 } else { 255 });
            figure.draw(#{ mode: mode });
            if i < 4 {
                with style(#{ tint: 255, stroke_width: 1.5 }) {
                    figure.draw(#{ mode: mode, wireframe: true });
                }
            }
        }
    }
}
