//! A widget for each `param`.

use crate::{Param, ParamKind, ParamValue, Sketch};
use egui::{Button, ComboBox, DragValue, Label, Slider, SliderClamping, Ui, vec2};

const NAME_WIDTH: f32 = 84.0;

pub fn show(ui: &mut Ui, sketch: &mut Sketch) {
    for param in sketch.status().params.clone() {
        let chosen = ui.push_id(&param.name, |ui| ui.horizontal(|ui| row(ui, &param)).inner).inner;
        if let Some(value) = chosen {
            sketch.set_param(&param.name, value);
        }
    }
}

fn row(ui: &mut Ui, param: &Param) -> Option<ParamValue> {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let name = ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 18.0), layout, |ui| {
        ui.set_min_width(NAME_WIDTH);
        ui.add(Label::new(&param.name).truncate())
    });
    let mut value = param.value.clone();
    ui.spacing_mut().slider_width = 118.0;
    let widget = match (&param.kind, &mut value) {
        (ParamKind::Number(Some([least, most])), ParamValue::Integer(whole)) => {
            ui.add(Slider::new(whole, *least as i64..=*most as i64).clamping(SliderClamping::Edits).trailing_fill(true))
        }
        (ParamKind::Number(Some([least, most])), ParamValue::Float(number)) => {
            ui.add(Slider::new(number, *least..=*most).clamping(SliderClamping::Edits).trailing_fill(true))
        }
        (_, ParamValue::Integer(whole)) => ui.add(DragValue::new(whole)),
        (_, ParamValue::Float(number)) => {
            let size = param.default.number().filter(|default| *default != 0.0).map_or(1.0, f64::abs);
            ui.add(DragValue::new(number).speed(size / 100.0))
        }
        (_, ParamValue::Bool(truth)) => ui.checkbox(truth, ""),
        (ParamKind::Choice(options), ParamValue::Text(text)) => {
            let list = ComboBox::from_id_salt("choice").width(160.0).truncate().selected_text(text.as_str());
            list.show_ui(ui, |ui| {
                options.iter().for_each(|option| _ = ui.selectable_value(text, option.clone(), option))
            })
            .response
        }
        (_, ParamValue::Text(_)) => {
            let mut rgba = value.color().unwrap_or_default();
            let button = ui.color_edit_button_srgba_unmultiplied(&mut rgba);
            if button.changed() {
                value = rgba.into();
            }
            button
        }
    };
    widget.labelled_by(name.inner.id);
    if param.value != param.default
        && ui.add(Button::new("⟲").frame(false)).on_hover_text("Back to the default").clicked()
    {
        value = param.default.clone();
    }
    (value != param.value).then_some(value)
}
