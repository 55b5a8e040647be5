//! `mat3` and `mat4`.

use crate::geometry::Matrix;
use crate::geometry::array::Numbers;
use crate::script::bind::{Declaration, Fault, Outcome, Position3, declare, exact_arg};
use glam::{DMat4, DVec3};

exact_arg!(Matrix, "a mat3 or a mat4");

fn matrix(side: usize, rows: Option<Numbers>) -> Outcome<Matrix> {
    let Some(rows) = rows else { return Ok(Matrix::new(DMat4::IDENTITY, side)) };
    let matrix = Matrix::from_rows(&rows, side);
    matrix.ok_or_else(|| {
        Fault(format!(
            "a mat{side} cannot be made from numbers of shape {:?}\nGive it {side} rows of {side}.",
            rows.shape()
        ))
    })
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a 3 x 3 matrix from its rows, from a mat4, or from one number for its diagonal. With none, the identity.
    #[example = "let mirror = mat3([[-1, 0, 0], [0, 1, 0], [0, 0, 1]]);"]
    Function mat3(_, rows: Option<Numbers>) -> Matrix { matrix(3, rows)? }

    /// Makes a 4 x 4 matrix, likewise.
    #[example = "let place = mat4().translated(1, 0, 0).rotated_y(PI / 4);"]
    Function mat4(_, rows: Option<Numbers>) -> Matrix { matrix(4, rows)? }

    /// The product, which applies the right one first.
    #[example = "print(mat4(2) * mat4(3));"]
    Operator "*"(_, matrix: Matrix, other: Matrix) -> Matrix { Matrix::new(matrix.full() * other.full(), matrix.side().max(other.side())) }

    /// Transforms a point.
    #[example = "print(mat3().rotated_z(PI) * vec3(1, 0, 0));"]
    Operator "*"(_, matrix: Matrix, point: DVec3) -> DVec3 { matrix.full().project_point3(point) }

    /// Whether all parts are equal.
    #[example = "print(mat3() == mat3(1));"]
    Operator "=="(_, matrix: Matrix, other: Matrix) -> bool { matrix == other }

    /// Whether any part differs.
    #[example = "print(mat3() != mat3(2));"]
    Operator "!="(_, matrix: Matrix, other: Matrix) -> bool { matrix != other }

    /// The matrix that undoes it.
    #[example = "print(mat3(2).inverse());"]
    Method inverse(_, matrix: Matrix) -> Matrix {
        let inverse = matrix.full().try_inverse().ok_or_else(|| Fault("this matrix has no inverse\nLook for a scale of 0.".into()))?;
        Matrix::new(inverse, matrix.side())
    }

    /// With rows for columns.
    #[example = "print(mat3().rotated_x(1).transpose());"]
    Method transpose(_, matrix: Matrix) -> Matrix { Matrix::new(matrix.full().transpose(), matrix.side()) }

    /// A mat4 that moves a point first, as `translate` does, and then does as this one.
    #[example = "print(mat4().translated(1, 2, 3));"]
    Method translated(_, matrix: Matrix, offset: Position3) -> Matrix { Matrix::new(matrix.full() * DMat4::from_translation(offset.0), 4) }

    /// A copy that stretches first, by one factor.
    #[example = "print(mat4().scaled(2));"]
    Method scaled(_, matrix: Matrix, factor: f64) -> Matrix { matrix.after(DMat4::from_scale(DVec3::splat(factor))) }

    /// A copy that stretches first, by a factor for each axis.
    #[example = "print(mat4().scaled(1, 2, 1));"]
    Method scaled(_, matrix: Matrix, x: f64, y: f64, z: f64) -> Matrix { matrix.after(DMat4::from_scale(DVec3::new(x, y, z))) }

    /// A copy that turns about the x axis first.
    #[example = "print(mat4().rotated_x(PI / 2));"]
    Method rotated_x(_, matrix: Matrix, angle: f64) -> Matrix { matrix.after(DMat4::from_rotation_x(angle)) }

    /// A copy that turns about the y axis first.
    #[example = "print(mat4().rotated_y(PI / 2));"]
    Method rotated_y(_, matrix: Matrix, angle: f64) -> Matrix { matrix.after(DMat4::from_rotation_y(angle)) }

    /// A copy that turns about the z axis first.
    #[example = "print(mat4().rotated_z(PI / 2));"]
    Method rotated_z(_, matrix: Matrix, angle: f64) -> Matrix { matrix.after(DMat4::from_rotation_z(angle)) }

    /// Multiplies the transform by a matrix. Perspective is left out.
    #[example = "apply_matrix(mat4().translated(50, 50, 0)); circle(0, 0, 20);"]
    Function apply_matrix(cx, matrix: Matrix) { cx.canvas.transform.matrix *= matrix.affine() }
};
