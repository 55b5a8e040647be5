// A model turned with a matrix, lit from its normals, and drawn far triangles first.
size(600, 600);

let ring = Mesh().load("data/ring.ply");
const POINTS = ring.vertices - (ring.vertices.min(0) + ring.vertices.max(0)) / 2;
const NORMALS = ring.normals;
const INKS = ring.colors[[0.., 0..3]];
const TRIANGLES = ring.indices.reshape([-1, 3]);

fn draw() {
    background(14, 18, 30);
    let a = 0.6 + clock.time * 0.5;
    let turn = array([[cos(a), 0, sin(a)], [0, 1, 0], [-sin(a), 0, cos(a)]]).dot([[1, 0, 0], [0, 0.94, 0.34], [0, -0.34, 0.94]]);
    let seen = POINTS.dot(turn);
    let light = abs(NORMALS.dot(turn).dot([-0.45, -0.55, 0.7])).reshape([-1, 1]);
    ring.vertices = seen * 245 + 300;
    ring.colors = INKS * (0.2 + 0.8 * light) + 70 * light ** 24;
    ring.indices = TRIANGLES[seen.z[TRIANGLES].mean(1).argsort()];
    ring.draw();
}
