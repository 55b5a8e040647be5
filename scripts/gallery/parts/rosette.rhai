// A long, looping ribbon for the mandala, partial and glow sketches. Saving this file reloads them too.

export const STEPS = 50_000;

// Two vertices and two colours for each step, for a triangle strip about 560 across.
fn ribbon(thickness, opacity) {
    let vertices = [];
    let colors = [];
    for i in 0..STEPS {
        let along = i * 1.0 / (STEPS - 1);
        let a = along * TAU;
        let big = vec2(165, 0).rotated(2 * a);
        let small = vec2(112, 0).rotated(-5 * a);
        let across = (big * 2 - small * 5).normalize() * thickness * (0.6 + 0.4 * cos(a * 7));
        vertices += [big + small + across, big + small - across];
        let color = hsb(175 + 55 * sin(a * 7) + 25 * sin(a), 190, 255, opacity);
        colors += [color, color];
    }
    #{ vertices: vertices, colors: colors, mode: "triangle_strip" }
}
