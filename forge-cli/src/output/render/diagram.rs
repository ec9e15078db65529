//! A trace as a Mermaid sequence diagram.

use thermite_db::machines::{MoveKind, Violation};

use super::machines::MAX_MOVES;

const MAX_LABEL_CHARACTERS: usize = 120;

pub fn diagram(Violation { message, initial, trace, .. }: &Violation) -> String {
    // A machine's own name may be one of Mermaid's keywords.
    let id = |machine: &str| format!("m{}", initial.get_index_of(machine).map_or(0, |position| position + 1));
    let mut lines = vec!["actor m0 as outside".to_owned()];
    lines.extend(initial.keys().map(|machine| format!("participant {} as {}", id(machine), label(machine))));
    lines.extend(initial.iter().map(|(machine, state)| format!("Note over {}: {}", id(machine), label(state))));
    let (skipped, everyone) = (trace.len().saturating_sub(MAX_MOVES), format!("m0,m{}", initial.len()));
    lines.extend((skipped > 0).then(|| format!("Note over {everyone}: {skipped} moves are left out")));
    for (number, step) in (1..).zip(trace).skip(skipped) {
        let (arrow, remark) = match step.kind {
            MoveKind::Loss => ("--x", " is lost"),
            MoveKind::Duplicate => ("-->>", ", a copy"),
            _ => ("->>", ""),
        };
        let (from, to) = (id(step.from.as_deref().unwrap_or("")), id(&step.machine));
        lines.push(format!("{from}{arrow}{to}: {number}. {}{remark}", label(&step.event)));
        let action = step.action.iter().filter(|action| *action != "()").map(|it| format!("<br/>gives {}", label(it)));
        let dropped = step.dropped_for.iter().map(|it| format!("<br/>lost on the full wire to {}", label(it)));
        let rest: String = action.chain(dropped).collect();
        lines.extend(step.state.iter().map(|state| format!("Note over {to}: {}{rest}", label(state))));
    }
    lines.push(format!("Note over {everyone}: {}", label(message)));
    lines.iter().fold("sequenceDiagram\n".into(), |all, line| format!("{all}  {line}\n"))
}

/// All that Mermaid or HTML could take for syntax is written as an entity.
fn label(text: &str) -> String {
    let escaped = |(at, letter): (usize, char)| match letter {
        // A label that starts with `wrap:` is a directive.
        ':' if text[..at].ends_with("wrap") => "#58;".into(),
        _ if letter.is_ascii_alphanumeric() || " _.,:(){}[]=-".contains(letter) => letter.to_string(),
        _ => format!("#{};", u32::from(letter)),
    };
    let mut letters = text.char_indices();
    let shown: String = letters.by_ref().take(MAX_LABEL_CHARACTERS).map(escaped).collect();
    shown + letters.next().map_or("", |_| "...")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_stays_text() {
        assert_eq!(super::label("wrap: \"a;\n<b>%%`#"), "wrap#58; #34;a#59;#10;#60;b#62;#37;#37;#96;#35;");
    }
}
