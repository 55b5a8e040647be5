use egui::{
    Align2, Area, Color32, Context, FontId, Frame, Id, Rect, RichText, ScrollArea, Sense, Stroke, TextStyle, Ui, Vec2,
    vec2,
};

pub const TEXT: Color32 = Color32::from_rgb(214, 218, 228);
pub const FAINT: Color32 = Color32::from_rgb(146, 153, 170);
pub const EDGE: Color32 = Color32::from_rgb(54, 59, 74);
pub const PANEL: Color32 = Color32::from_rgb(20, 22, 30);
pub const WELL: Color32 = Color32::from_rgb(11, 12, 17);
pub const GOOD: Color32 = Color32::from_rgb(104, 220, 164);
pub const WARNING: Color32 = Color32::from_rgb(250, 192, 92);
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 122);

const GAP: f32 = 10.0;
const PADDING: f32 = 10.0;

/// A floating box in a corner or at an edge of the room, which scrolls if need be. Returns where it is.
pub fn card(
    context: &Context,
    id: Id,
    (room, place): (Rect, Align2),
    most: Vec2,
    edge: Color32,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let size = most.min(room.size() - Vec2::splat(2.0 * (GAP + PADDING + 1.0))).max(Vec2::splat(20.0));
    let fill = PANEL.gamma_multiply_u8(244);
    let frame = Frame::new().fill(fill).stroke(Stroke::new(1.0, edge)).corner_radius(9).inner_margin(PADDING);
    let area = Area::new(id).constrain_to(room).anchor(place, -place.to_sign() * GAP).fade_in(false);
    let shown = area.show(context, |ui| {
        restyle(ui.style_mut());
        frame.show(ui, |ui| {
            ui.set_width(size.x);
            ui.set_max_height(size.y);
            ScrollArea::vertical().min_scrolled_height(20.0).show(ui, contents);
        });
    });
    shown.response.rect
}

/// Set on each card rather than on the context, which may be a host's.
pub fn restyle(style: &mut egui::Style) {
    style.visuals = egui::Visuals::dark();
    style.visuals.selection.bg_fill = Color32::from_rgb(44, 108, 96);
    style.visuals.selection.stroke.color = Color32::WHITE;
    let widgets = &mut style.visuals.widgets;
    widgets.noninteractive.bg_stroke.color = EDGE;
    widgets.inactive.weak_bg_fill = Color32::from_rgb(42, 46, 60);
    widgets.hovered.weak_bg_fill = Color32::from_rgb(60, 66, 86);
    for state in [&mut widgets.noninteractive, &mut widgets.inactive] {
        state.fg_stroke.color = TEXT;
    }
    for state in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
        state.corner_radius = 5.into();
    }
    style.interaction.selectable_labels = false;
    style.spacing.scroll.floating_allocated_width = 8.0;
    style.spacing.item_spacing = vec2(5.0, 5.0);
    style.spacing.button_padding = vec2(6.0, 2.0);
    style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
}

pub fn dot(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(9.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, color);
}

pub fn note(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(FAINT)
}
