// A material: one small function recolours shapes and text, which keep their smooth edges.
size(800, 600);

let foil = Shader(`
    uniform float bands = 2.5;
    vec4 shade(Material m) {
        float sweep = (m.uv.x + m.uv.y) * 0.5 * bands - m.time * 0.25;
        vec3 sheen = 0.62 + 0.38 * cos(6.2832 * (sweep * 0.4 + vec3(0.0, 0.18, 0.36)));
        float glint = pow(0.5 + 0.5 * sin(sweep * 6.2832), 12.0);
        return vec4(m.color.rgb * sheen + 0.3 * glint, m.color.a);
    }`);
text_size(130);
text_align("center", "center");

fn draw() {
    background(18, 16, 28);
    translate(width / 2, height / 2);
    with foil {
        text("Kiln", 0, 0);
        for i in 0..24 {
            with transform() {
                rotate(TAU * i / 24 + clock.time * 0.1);
                if i % 2 == 0 { circle(236, 0, 26); } else { polygon([[190, 0], [236, -17], [282, 0], [236, 17]]); }
            }
        }
        no_fill();
        stroke(255);
        stroke_width(5);
        circle(0, 0, 172);
    }
}
