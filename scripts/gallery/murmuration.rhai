// 15,000 darts in one draw call: each instance works out where it is. Drag to look round.
size(800, 600);

const COUNT = 15_000;
let seeds = random_array([COUNT, 4]);
let dart = Vbo(cone(0.022, 0.13, 4), #{
    instance_attributes: #{ seed: seeds, ink: hsb(seeds.x * 110 + 130, 150, 255) / 255 },
});

let flight = Shader(#{
    vertex: `
        #include <kiln/lights.glsl>
        uniform mat4 modelViewMatrix, projectionMatrix;
        uniform mat3 normalMatrix;
        uniform float u_time;
        in vec3 position, normal;
        in vec4 seed, ink;
        out vec3 shade;

        vec3 path(float t) {
            float twist = 3.0 * t + seed.y * 0.9;
            float tube = 0.75 + 0.55 * (seed.z - 0.5) * sin(t * 5.0 + u_time);
            vec2 round = (1.9 + tube * cos(twist)) * vec2(cos(2.0 * t), sin(2.0 * t));
            return vec3(round.x, tube * sin(twist) + 0.3 * (seed.w - 0.5), round.y);
        }

        void main() {
            float t = seed.x * 6.2832 + u_time * (0.1 + 0.05 * seed.w);
            vec3 ahead = normalize(path(t + 0.01) - path(t));
            vec3 side = normalize(cross(ahead, vec3(0, 1, 0)));
            mat3 turn = mat3(side, ahead, cross(side, ahead));
            vec4 seen = modelViewMatrix * vec4(path(t) + turn * position, 1.0);
            shade = lit(ink.rgb, seen.xyz, normalMatrix * turn * normal);
            gl_Position = projectionMatrix * seen;
        }`,
    fragment: `
        in vec3 shade;
        out vec4 result;
        void main() { result = vec4(shade, 1.0); }`,
});

let camera = Camera(#{ eye: [0, 4.4, 4.6], target: [0, -0.4, 0], fov: 0.92, orbit: true });
ambient(70, 70, 100);
light(#{ direction: [-1, -2, -1] });

fn draw() {
    background(12, 12, 24);
    with camera { with flight { dart.draw(); } }
}
