use glam::{DAffine2, DAffine3, DMat3, DVec2, DVec3};

/// With no camera, z is dropped after the transform.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transform {
    pub matrix: DAffine3,
    /// Set by a camera, or by a `view` whose y points up. Text and pictures must still stand upright.
    pub(super) y_up: bool,
}

impl Transform {
    /// The sign of y that points down the screen.
    pub(super) fn down(&self) -> f64 {
        if self.y_up { -1.0 } else { 1.0 }
    }

    /// What it does to the plane z = 0.
    #[inline]
    pub(super) fn flat(&self) -> DAffine2 {
        let DAffine3 { matrix3, translation } = self.matrix;
        DAffine2::from_cols(matrix3.x_axis.truncate(), matrix3.y_axis.truncate(), translation.truncate())
    }

    #[inline]
    pub(super) fn project(&self, point: DVec3) -> DVec2 {
        self.matrix.transform_point3(point).truncate()
    }

    pub fn translate(&mut self, offset: DVec3) {
        self.matrix.translation = self.matrix.transform_point3(offset);
    }

    #[inline]
    pub fn rotate(&mut self, angle: f64) {
        let ((sin, cos), DMat3 { x_axis, y_axis, .. }) = (libm::sincos(angle), &mut self.matrix.matrix3);
        (*x_axis, *y_axis) = (*x_axis * cos + *y_axis * sin, *y_axis * cos - *x_axis * sin);
    }

    /// Turns or scales about the origin.
    pub fn apply(&mut self, change: DMat3) {
        self.matrix.matrix3 *= change;
    }
}
