//! A system's wires as fns, with which a program routes actions just as the search did.

use thermite_ladder::ir::{FieldStyle, Ty};

use super::{
    Composition, Limits, Verdict, Wire, exploring,
    model::{Model, declarations},
    wiring,
};
use crate::{
    base::{error::Error, report::Status, settings::Settings},
    driver,
    ide::formatting::Rewrite,
    queries::db::{Database, Db},
    workspace::package::{self, machines as declared},
};

pub(crate) fn compose(
    db: &Database,
    settings: &Settings,
    asked: Option<&str>,
    out: Option<&str>,
    limits: &Limits,
) -> Result<Composition, Error> {
    let systems = &declarations(db).systems;
    let named = exploring::names(db, asked.as_slice())?.into_iter().filter_map(|name| systems.get_key_value(name));
    let [(name, system)] = named.collect::<Vec<_>>()[..] else {
        return Err(Error::Invalid(match (asked, systems.len()) {
            (Some(machine), _) => format!("`{machine}` is a machine; only a `[systems.NAME]` is composed"),
            (None, 0) => "no system is declared; give forge.toml a `[systems.NAME]` with `machines` and `wires`".into(),
            (None, _) => format!("name the system: one of `{}`", Vec::from_iter(systems.keys().cloned()).join("`, `")),
        }));
    };
    let file = out.map_or_else(|| format!("src/{name}_wires.th"), String::from);
    if !package::is_source_name(&file) {
        return Err(Error::Invalid(format!(
            "{file} can be no source file of the package, whose are `src/NAME.th`, counted from its own folder"
        )));
    }
    let mut wires: Vec<Wire> = Vec::new();
    for mut wire in system.wires.iter().map(|wire| planned(name, wire)) {
        // Variants may differ only in what a fn's name drops.
        while wires.iter().any(|earlier| earlier.function == wire.function) {
            wire.function.push('_');
        }
        wires.push(wire);
    }
    // What an earlier run wrote is replaced, so nothing may rest on it.
    let (mut without, mut texts) = (db.copy(db.services().clone()), db.texts());
    let before = texts.remove(&file).map(|text| text.to_string()).unwrap_or_default();
    without.set_texts(&texts);
    let model = match wiring::model(&without, settings, name)? {
        Ok(model) => model,
        Err(findings) => {
            return Ok(Composition { wires, exploration: exploring::refused(name, findings), rewrite: None });
        }
    };
    let (mut exploration, after) = (exploring::of_model(&without, name, &model, limits), source(name, &model, &wires));
    drop(model);
    texts.insert(file.clone(), after.as_str().into());
    without.set_texts(&texts);
    let functions: Vec<&str> = wires.iter().map(|wire| &*wire.function).collect();
    let report =
        if functions.is_empty() { None } else { Some(driver::check(&without, settings, &functions, &mut |_| {})?) };
    let items = report.into_iter().flat_map(|report| report.items);
    let faults: Vec<_> =
        items.filter(|it| it.file == file && it.status != Status::Certified).flat_map(|it| it.findings).collect();
    if !faults.is_empty() {
        exploration = exploring::refused(name, faults);
    }
    let is_sound = matches!(exploration.verdict, Verdict::Certified | Verdict::NotExhaustive);
    Ok(Composition { wires, exploration, rewrite: is_sound.then_some(Rewrite { file, before, after }) })
}

fn planned(system: &str, wire: &declared::Wire) -> Wire {
    let (from, to) = (wire.from.text.clone(), wire.to.text.clone());
    let mut function = format!("{system}_to_");
    for (previous, letter) in ['.'].into_iter().chain(to.chars()).zip(to.chars()) {
        function.extend((letter.is_ascii_uppercase() && previous.is_ascii_lowercase()).then_some('_'));
        function.push(if letter == '.' { '_' } else { letter.to_ascii_lowercase() });
    }
    Wire { from, to, delivery: wire.delivery(), capacity: wire.capacity, function }
}

/// Every name in it is that of a machine, a type, a variant or a field, and so is a plain word.
fn source(name: &str, model: &Model, wires: &[Wire]) -> String {
    let mut text = format!(
        "// The wires of the system `{name}`, written by `forge compose`. Change forge.toml, and not this file.\n"
    );
    for (planned, wire) in wires.iter().zip(&model.system.wires) {
        let (action, event) =
            (&model.system.machines[wire.from.0].shape.action, &model.system.machines[wire.to.0].shape.event);
        let [sent, taken] =
            [(action, wire.from.1), (event, wire.to.1)].map(|(ty, variant)| with_fields(model, ty, variant));
        let others = if model.system.program.definitions.variants(action).len() > 1 { "_ => None," } else { "" };
        let (Wire { from, to, function, .. }, body) =
            (planned, format!("match action {{\n{sent} => Some({taken}),\n{others}\n}}"));
        text += &format!(
            "\n// From `{from}` to `{to}`.\nfn {function}(action: {action}) -> Option<{event}> req true ens result == {body} fx pure {{ {body} }}\n"
        );
    }
    thermite_syntax::format(&text)
}

/// As a pattern or a value, with its fields named by position.
fn with_fields(model: &Model, ty: &Ty, variant: u32) -> String {
    let variant = model.variant(ty, variant);
    let field = |(at, field): (usize, &thermite_ladder::ir::Field)| match variant.style {
        FieldStyle::Named => format!("{}: part{}", field.name, at + 1),
        FieldStyle::Unit | FieldStyle::Positional => format!("part{}", at + 1),
    };
    let fields = variant.fields.iter().enumerate().map(field).collect::<Vec<_>>().join(", ");
    match variant.style {
        FieldStyle::Unit => format!("{ty}::{}", variant.name),
        FieldStyle::Positional => format!("{ty}::{}({fields})", variant.name),
        FieldStyle::Named => format!("{ty}::{} {{ {fields} }}", variant.name),
    }
}
