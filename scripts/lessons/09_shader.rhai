// A shader is a tiny program that picks the colour of each pixel.
size(800, 600);

// Between the backticks is another language, GLSL. Its colours run from 0.0 to 1.0.
let silk = Shader(`
    uniform float bands;    // a uniform is a value that the sketch hands in

    vec4 shade(Material m) {
        vec2 p = m.position / 200.0;    // where this pixel is
        p.y += 0.45 * sin(p.x * 2.0 + m.time * 0.8);
        p.x += 0.35 * sin(p.y * 3.0 - m.time * 0.6);
        float wave = fract((p.x + p.y) * bands * 0.25);

        vec3 deep = vec3(0.16, 0.08, 0.38);
        vec3 warm = vec3(1.0, 0.35, 0.35);
        vec3 color = mix(deep, warm, wave);
        color = mix(color, vec3(1.0, 0.85, 0.5), wave * wave * wave * wave);
        color = mix(color, deep, smoothstep(0.96, 1.0, wave));
        return vec4(color, 1.0);
    }
`);

fn draw() {
    background(20, 12, 40);
    silk["bands"] = 6 + mouse.x / 100;

    // Whatever is drawn inside these braces gets its colours from the shader.
    with silk {
        circle(300, 300, 260);
    }
}

// Try these:
// - Move the mouse from left to right.
// - Change warm to vec3(0.1, 0.8, 0.7).
// - Make rings: change (p.x + p.y) to length(p - 1.5).
// - Swap the circle for rect(0, 0, width, height);
// - Or for a word: text_size(260); text("silk", 30, 400);
