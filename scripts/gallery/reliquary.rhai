// Thousands of cubes merged into one Vbo, round a gem, inside a glass case. Drag to look round.
size(800, 600);

let cluster = Mesh();
for i in 0..2000 {
    // Two parts at -1 or 1, and one between, make a point on an edge of the case.
    let parts = [sign(random(-1, 1)), sign(random(-1, 1))];
    parts.insert(i % 3, random(-1, 1));
    let at = vec3(parts[0], parts[1], parts[2]) + vec3(random(-1, 1), random(-1, 1), random(-1, 1)) * 0.08;
    let color = Color(150 + at.x * 100, 140 + at.y * 100, 170 + at.z * 85);
    cluster.append(cube(random(0.02, 0.08)).set_color(color), at);
}
let cage = Vbo(cluster);
let gem = Vbo(sphere(0.5, 8).compute_normals("flat").set_color("crimson"));
let ring = Vbo(torus(0.72, 0.035, 64).set_color("gold"));
let glass = Vbo(cube(1.9).set_color(150, 200, 255, 45));
let floor = Vbo(cylinder(2, 0.1, 96).set_color(70, 74, 96));

let camera = Camera(#{ eye: [1.9, 1.5, 5.3], target: [0, -0.35, 0], fov: 0.75, orbit: true });
ambient(55, 55, 75);
light(#{ direction: [-1, -0.6, -0.4], color: Color(170, 160, 150) });
light(#{ position: [-1, 5, 2], spot: #{ angle: 0.42, softness: 0.5 } });
material(#{ shininess: 60, specular: 150 });

fn draw() {
    background(14, 14, 22);
    with camera {
        with transform() { translate(0, -1.15, 0); floor.draw(); }
        rotate_y(clock.time * 0.15);
        glass.draw();
        cage.draw();
        rotate_y(clock.time * 0.5);
        gem.draw();
        for tilt in [0.9, -0.5] {
            with transform() { rotate_x(tilt + clock.time * 0.3); rotate_z(tilt); ring.draw(); }
        }
    }
}
