//! Ready-made meshes, and building one mesh from many.

use super::MeshHandle;
use super::mesh::create;
use crate::canvas::MeshKind;
use crate::geometry::{Attribute, Color, Matrix, Mesh, Shading, solids};
use crate::script::Context;
use crate::script::bind::{Arg, Declaration, Fault, Outcome, PointList, Position3, Values, Whole, declare, words_of};
use glam::{DAffine3, DVec3, Vec3};
use rhai::Dynamic;

const MOST_DETAIL: u32 = 2048;
const MOST_CELLS: u64 = 16_000_000;

/// How many flat pieces go round.
#[derive(Clone, Copy)]
struct Detail(u32);

impl Default for Detail {
    fn default() -> Self {
        Self(32)
    }
}

impl Arg for Detail {
    const KIND: &'static str = "how many flat pieces go round, which starts at 32";

    fn read(value: &Dynamic) -> Outcome<Self> {
        match Whole::read(value)?.0 {
            detail @ ..=MOST_DETAIL => Ok(Self(detail.max(3))),
            _ => Err(Fault(format!("the detail can be at most {MOST_DETAIL}\nAbout 100 already looks round."))),
        }
    }
}

struct Faces(Vec<Vec<u32>>);

impl Arg for Faces {
    const KIND: &'static str = "a list of faces, each the numbers of the vertices round it";

    fn read(value: &Dynamic) -> Outcome<Self> {
        if let Some(&[_, corners @ (1..)]) =
            value.read_lock::<crate::geometry::array::NumArray>().as_deref().map(|array| array.shape())
        {
            return Ok(Self(words_of(Attribute::Indices, value)?.chunks(corners).map(<[_]>::to_vec).collect()));
        }
        let faces = value.as_array_ref().map_err(|_| Fault::expected(Self::KIND, value))?;
        faces.iter().map(|face| words_of(Attribute::Indices, face)).collect::<Outcome<_>>().map(Self)
    }
}

struct Placing(DAffine3);

impl Arg for Placing {
    const KIND: &'static str = "an offset or a matrix";
    const COUNT: (usize, usize) = (1, 3);

    fn read(value: &Dynamic) -> Outcome<Self> {
        let matrix = crate::geometry::array::Numbers::read(value)
            .ok()
            .filter(|rows| rows.shape().len() == 2)
            .and_then(|rows| Matrix::from_rows(&rows, 4));
        matrix
            .map_or_else(|| Ok(DAffine3::from_translation(Position3::read(value)?.0)), |matrix| Ok(matrix.affine()))
            .map(Self)
    }

    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        match values {
            [only] => only.read(),
            _ => Ok(Self(DAffine3::from_translation(Position3::read_all(values)?.0))),
        }
    }
}

fn handle(cx: &mut Context, mesh: Mesh) -> Outcome<MeshHandle> {
    create(cx, MeshKind::Mesh, mesh, None).map(MeshHandle)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a cube. Like all these solids it is a Mesh round the origin, with normals and texture coordinates.
    #[example = "let die = cube(2);"]
    Function cube(cx, edge: Option<f64>) -> MeshHandle { handle(cx, solids::cuboid(DVec3::splat(edge.unwrap_or(1.0)))?)? }

    /// Makes a box.
    #[example = "let plank = cube(4, 0.2, 1);"]
    Function cube(cx, width: f64, height: f64, depth: f64) -> MeshHandle { handle(cx, solids::cuboid(DVec3::new(width, height, depth))?)? }

    /// Makes a tetrahedron. It has no texture coordinates.
    #[example = "let spike = tetrahedron(2);"]
    Function tetrahedron(cx, edge: Option<f64>) -> MeshHandle { handle(cx, solids::tetrahedron(edge.unwrap_or(1.0)))? }

    /// Makes a sphere.
    #[example = "let ball = sphere(1, 16);"]
    Function sphere(cx, radius: f64, detail: Option<Detail>) -> MeshHandle { handle(cx, solids::sphere(radius, detail.unwrap_or_default().0)?)? }

    /// Makes a cylinder along the y axis.
    #[example = "let drum = cylinder(1, 2);"]
    Function cylinder(cx, radius: f64, height: f64, detail: Option<Detail>) -> MeshHandle {
        handle(cx, solids::frustum(radius, radius, height, detail.unwrap_or_default().0)?)?
    }

    /// Makes a cone that points up the y axis.
    #[example = "let hat = cone(1, 2);"]
    Function cone(cx, radius: f64, height: f64, detail: Option<Detail>) -> MeshHandle {
        handle(cx, solids::frustum(0.0, radius, height, detail.unwrap_or_default().0)?)?
    }

    /// Makes a ring round the y axis. `radius` reaches the middle of the tube, and `tube` is the tube's own.
    #[example = "let ring = torus(1, 0.3);"]
    Function torus(cx, radius: f64, tube: f64, detail: Option<Detail>) -> MeshHandle { handle(cx, solids::torus(radius, tube, detail.unwrap_or_default().0)?)? }

    /// Makes a square of side 1 that faces +z, cut into cells. Its vertices run row by row from the top left.
    #[example = "let sheet = grid(20, 10);"]
    Function grid(cx, columns: Whole, rows: Whole) -> MeshHandle {
        if !(1..=MOST_CELLS).contains(&(u64::from(columns.0) * u64::from(rows.0))) {
            return Err(Fault(format!("a grid of {} x {} is not possible\nGive it from 1 to {MOST_CELLS} cells.", columns.0, rows.0)));
        }
        handle(cx, solids::grid(columns.0, rows.0)?)?
    }

    /// Makes a solid with flat faces, which may be concave. Their corners run anticlockwise, seen from outside.
    #[example = "let roof = polyhedron([[0, 1, 0], [-1, 0, 1], [1, 0, 1], [0, 0, -1]], [[0, 1, 2], [0, 2, 3], [0, 3, 1]]);"]
    Function polyhedron(cx, vertices: PointList, faces: Faces) -> MeshHandle {
        handle(cx, solids::polyhedron(bytemuck::cast_slice::<_, Vec3>(&vertices.0), &faces.0)?)?
    }

    /// Adds a copy of another mesh, moved by an offset or a matrix, and returns this one.
    #[example = "let row = Mesh(); for i in 0..9 { row.append(cube(0.5), [i, 0, 0]); }"]
    Method append(cx, mesh: MeshHandle, other: MeshHandle, placing: Option<Placing>) -> MeshHandle {
        mesh.0.append(&cx.canvas, &other.0, placing.map(|placing| placing.0).unwrap_or_default())?;
        mesh
    }

    /// Gives every vertex one colour, and returns the mesh.
    #[example = r#"let die = cube(1).set_color("tomato");"#]
    Method set_color(cx, mesh: MeshHandle, color: Color) -> MeshHandle {
        let colors = vec![u32::from_ne_bytes(color.to_rgba()); mesh.0.mesh().len(Attribute::Vertices)];
        mesh.0.set(&cx.canvas, Attribute::Colors, colors)?;
        mesh
    }

    /// Works normals out from the faces, `smooth` (the default) or `flat`, and returns the mesh. `flat` gives each triangle its own vertices.
    #[example = r#"let gem = sphere(1, 8).compute_normals("flat");"#]
    Method compute_normals(cx, mesh: MeshHandle, shading: Option<Shading>) -> MeshHandle {
        let mut changed = mesh.0.mesh().clone();
        changed.check()?;
        changed.compute_normals(shading.unwrap_or_default())?;
        cx.canvas.check_fits(&changed)?;
        mesh.0.replace(changed);
        mesh
    }
};
