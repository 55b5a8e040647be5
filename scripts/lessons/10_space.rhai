// 3D: a camera, two lights, and solids that you can turn.
size(800, 600);

// In front of a camera, y points up and 0, 0, 0 is the middle of the scene.
let camera = Camera(#{ eye: [0, 5, 5.2], target: [0, -0.4, 0], orbit: true });
let block = Vbo(cube(0.3, 1.6, 0.3));
let ball = Vbo(sphere(0.9));

ambient(80, 70, 110);
light(#{ direction: [1, -2, -1], color: [230, 205, 170] });
light(#{ direction: [-2, 0, -1], color: [40, 90, 150] });
material(#{ shininess: 40 });

const BLOCKS = 36;

fn draw() {
    let turn = clock.time * TAU / 4;
    background(22, 18, 42);
    with camera {
        with transform() {
            translate(0, 0.3 + 0.3 * sin(turn), 0);
            tint(255, 215, 150);        // tint colours a mesh, as fill does a shape
            ball.draw();
        }
        for i in 0..BLOCKS {
            let angle = i * TAU / BLOCKS;
            with transform() {
                rotate_y(angle);
                translate(2.9, 0, 0);
                rotate_z(angle * 1.5 + turn / 2);
                tint(hsb(225 + 50 * sin(angle), 160, 255));
                block.draw();
            }
        }
    }
}

// Try these:
// - Drag to look from another side, and turn the wheel to come closer.
// - Swap sphere(0.9) for torus(1, 0.35), or for cone(1, 2).
// - Twist the ring harder: change angle * 1.5 to angle * 3.
// - Put // in front of the first light, to see what the second one adds.
// - Look from above: change the eye to [0, 9, 0.1].
// - Add smooth(true); after size. The edges are finer, and an old laptop is slower.
