// A raw program lights a height map from the mouse, and colours it by an attribute of our own.
size(800, 600);

const COLUMNS = 240;
const ROWS = 180;
let xy = meshgrid(linspace(0, width, COLUMNS + 1), linspace(0, height, ROWS + 1));
let x = xy[0];
let y = xy[1];
let z = zeros(x.shape);
for octave in 0..5 {
    let span = 330 / 2.1 ** octave;
    z += (noise(x / span, y / span, octave * 9) - 0.5) * span * 0.55;
}
let ground = maximum(z, -12);
let step = width / COLUMNS;

let land = Vbo(grid(COLUMNS, ROWS), #{
    vertices: stack([x, y], -1),
    normals: stack([-ground.gradient(1), -ground.gradient(0), step], -1),
    attributes: #{ level: z.ravel() },
});

let chart = Shader(#{
    vertex: `
        uniform mat4 modelViewProjectionMatrix;
        in vec4 position;
        in vec3 normal;
        in float level;
        out vec3 facing;
        out float altitude;
        void main() {
            facing = normal;
            altitude = level;
            gl_Position = modelViewProjectionMatrix * position;
        }`,
    fragment: `
        uniform vec3 sun;
        in vec3 facing;
        in float altitude;
        out vec4 result;
        void main() {
            vec3 sea = mix(vec3(0.05, 0.16, 0.33), vec3(0.3, 0.66, 0.72), smoothstep(-60.0, -12.0, altitude));
            vec3 soil = mix(vec3(0.42, 0.6, 0.36), vec3(0.8, 0.66, 0.48), smoothstep(0.0, 40.0, altitude));
            soil = mix(soil, vec3(1.0), smoothstep(48.0, 62.0, altitude));
            soil *= 0.35 + 0.85 * max(dot(normalize(facing), sun), 0.0);
            float contour = abs(fract(altitude / 12.0 + 0.5) - 0.5) / fwidth(altitude / 12.0);
            vec3 color = mix(sea, soil, smoothstep(-12.4, -11.6, altitude));
            result = vec4(color * (0.82 + 0.18 * min(contour, 1.0)), 1.0);
        }`,
});

fn draw() {
    chart["sun"] = vec3(mouse.x - width / 2, mouse.y - height / 2, 420).normalize();
    with chart { land.draw(); }
}
