// A mesh of cols x rows cells, with vertices and texture coordinates that both run from 0 to 1.
fn grid(cols, rows) {
    let uv = stack(meshgrid(linspace(0, 1, cols + 1), linspace(0, 1, rows + 1)), -1);
    let a = arange((cols + 1) * (rows + 1)).reshape([rows + 1, cols + 1])[[0..-1, 0..-1]];
    let below = a + cols + 1;
    Mesh(#{ vertices: uv, tex_coords: uv, indices: stack([a, a + 1, below + 1, a, below + 1, below], -1) })
}
