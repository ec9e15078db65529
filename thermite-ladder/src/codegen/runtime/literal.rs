//! An entry's arguments, from Thermite literals, and its outcome as one.

use super::{
    builtins::Text,
    int::{Int, U8, Width},
    numbers::int,
    outside::{NAMED_FILES, args},
    reflect::{Ready, Reflect},
    shape::{Definition, Shape},
    val::Val,
};

/// `signature` is the entry's.
pub fn arguments<'t, const N: usize>(given: &'t [Text], signature: &str) -> Result<&'t [Text; N], String> {
    let plural = if N == 1 { "" } else { "s" };
    given.try_into().map_err(|_| format!("`{signature}` takes {N} argument{plural}, not {}", given.len()))
}

/// `parameter` is such as `x: u8`.
pub fn argument<T: Reflect>(text: &[u8], parameter: &str, shape: Shape<'_>) -> Result<T, String> {
    let mut reader = Reader { rest: text };
    let value = reader.value(shape).and_then(|value| reader.end().map(|()| value));
    let built =
        value.and_then(|value| T::build(&value, &mut Ready::new()).ok_or_else(|| "a value of that type".into()));
    built.map_err(|expected| {
        let found = String::from_utf8_lossy(&reader.rest.trim_ascii()[..reader.rest.trim_ascii().len().min(30)]);
        let place = if found.is_empty() { "at its end".into() } else { format!("at `{}`", found.escape_debug()) };
        format!("the argument for `{parameter}` is no literal of that type: expected {expected} {place}")
    })
}

/// Makes the files that the command line names those of the strings in its literals.
pub fn name_files_by_literals() {
    NAMED_FILES.get_or_init(|| args().iter().flat_map(|arg| strings(arg)).collect());
}

fn strings(text: &[u8]) -> Vec<Text> {
    let (mut reader, mut found) = (Reader { rest: text }, Vec::new());
    while let [first, rest @ ..] = reader.rest {
        match first {
            b'"' => found.extend(reader.bytes()),
            b'\'' => _ = reader.integer(U8).map_err(|_| reader.rest = rest),
            _ => reader.rest = rest,
        }
    }
    found
}

pub fn outcome(label: &str, shown: String) -> String {
    format!("{label}{shown}\n")
}

/// An error is what was expected.
type Read<T = Val<'static>> = Result<T, String>;

struct Reader<'t> {
    rest: &'t [u8],
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let splits_a_word =
            |rest: &[u8]| token.as_bytes().last().is_some_and(is_in_word) && rest.first().is_some_and(is_in_word);
        let rest = self.rest.trim_ascii_start().strip_prefix(token.as_bytes()).filter(|rest| !splits_a_word(rest));
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Read<()> {
        self.eat(token).then_some(()).ok_or_else(|| format!("`{token}`"))
    }

    fn end(&mut self) -> Read<()> {
        self.rest.trim_ascii().is_empty().then_some(()).ok_or_else(|| "nothing more".into())
    }

    fn value(&mut self, shape: Shape<'_>) -> Read {
        while self.eat("&") {
            self.eat("mut");
        }
        match shape {
            Shape::Bool => self.one_of(["false", "true"]).map(|choice| Val::Bool(choice == 1)),
            Shape::Machine(width) => self.integer(width),
            Shape::Int | Shape::Nat | Shape::Any => Err("a machine integer".into()),
            Shape::Text if self.eat("String::new()") => Ok(Val::seq([])),
            Shape::Text => self.bytes().map(|bytes| Val::seq(bytes.into_iter().map(|byte| int(byte.into())))),
            Shape::Seq(_) if self.eat("Vec::new()") => Ok(Val::seq([])),
            Shape::Seq(element) => self.sequence(*element),
            Shape::Array(element, length) => Some(self.sequence(*element)?)
                .filter(|it| it.count() == length)
                .ok_or_else(|| format!("{length} elements")),
            Shape::Boxed(inner) => {
                self.expect("Box::new").and_then(|()| self.positional(0, &[*inner])).map(|it| it.part(0))
            }
            Shape::Map(key, value) => {
                self.expect("Map::new()")?;
                let mut map = Val::empty_map();
                while self.eat(".with") {
                    let entry = self.positional(0, &[*key, *value])?;
                    map = map.with_entry(&entry.part(0), Some(&entry.part(1)));
                }
                Ok(map)
            }
            Shape::Set(element) if self.eat("Set::new()") => {
                let mut elements = Vec::new();
                while self.eat(".with") {
                    elements.push(self.positional(0, &[*element])?.part(0));
                }
                Ok(Val::seq(elements).element_set())
            }
            Shape::Set(element) => {
                let elements = self.sequence(*element)?;
                self.expect(".to_set()").map(|()| elements.element_set())
            }
            Shape::Tuple(parts) => self.positional(0, parts),
            Shape::Option(inner) => match self.one_of(["None", "Some"])? {
                0 => Ok(Val::option(None)),
                _ => self.positional(1, &[*inner]),
            },
            Shape::Result(ok, err) => self.one_of(["Ok", "Err"]).and_then(|it| self.positional(it, &[*[ok, err][it]])),
            Shape::Named(definition) => self.named(definition),
        }
    }

    fn one_of<'w>(&mut self, words: impl IntoIterator<Item = &'w str> + Clone) -> Read<usize> {
        let found = words.clone().into_iter().position(|word| self.eat(word));
        found.ok_or_else(|| format!("`{}`", words.into_iter().collect::<Vec<_>>().join("` or `")))
    }

    fn integer(&mut self, width: Width) -> Read {
        let (start, name) = (self.rest, format!("{}{}", if width.is_signed { 'i' } else { 'u' }, width.bits));
        if (self.eat(&name) || (name == "u64" && self.eat("usize"))) && self.eat("::") {
            return self
                .one_of(["MIN", "MAX"])
                .map(|end| Val::Int(if end == 0 { width.lowest() } else { width.highest() }));
        }
        self.rest = start;
        let is_negative = self.eat("-");
        let magnitude = if self.eat("'") {
            self.byte().filter(|_| self.eat("'")).map(|it| Int::Small(it.into()))
        } else {
            self.digits()
        };
        let value = magnitude.map(|it| if is_negative { Int::Small(0).minus(&it) } else { it });
        value.filter(|value| width.contains(value)).map(Val::Int).ok_or_else(|| {
            self.rest = start;
            format!("a number from {} to {}", width.lowest(), width.highest())
        })
    }

    fn digits(&mut self) -> Option<Int> {
        let rest = self.rest.trim_ascii_start();
        let word;
        (word, self.rest) = rest.split_at(rest.iter().take_while(|byte| is_in_word(byte)).count());
        let (radix, word) = match word {
            [b'0', b'x', word @ ..] => (16, word),
            [b'0', b'b', word @ ..] => (2, word),
            _ => (10, word),
        };
        let digits =
            word.iter().filter(|byte| **byte != b'_').map(|byte| Some(char::from(*byte).to_digit(radix)? as u8));
        digits.collect::<Option<Vec<u8>>>().filter(|it| !it.is_empty()).map(|it| Int::from_digits(&it, radix as u8))
    }

    fn byte(&mut self) -> Option<u8> {
        let (byte, rest) = match self.rest {
            [b'\\', b'x', high, low, rest @ ..] => {
                ((char::from(*high).to_digit(16)? * 16 + char::from(*low).to_digit(16)?) as u8, rest)
            }
            [b'\\', escape, rest @ ..] => (b"\n\t\r\0\\'\""[b"ntr0\\'\"".iter().position(|it| it == escape)?], rest),
            [b'\\'] | [] => return None,
            [byte, rest @ ..] => (*byte, rest),
        };
        self.rest = rest;
        Some(byte)
    }

    fn bytes(&mut self) -> Read<Text> {
        self.expect("\"").map_err(|_| "double quotes (in a shell, '\"text\"')")?;
        let mut bytes = Vec::new();
        while !self.rest.starts_with(b"\"") {
            bytes.push(self.byte().ok_or("a character, an escape or `\"`")?);
        }
        self.expect("\"").map(|()| bytes)
    }

    fn sequence(&mut self, element: Shape<'_>) -> Read {
        self.expect("[")?;
        let mut elements = Vec::new();
        while !self.eat("]") {
            elements.push(self.value(element)?);
            if elements.len() == 1 && self.eat(";") {
                let count =
                    self.digits().and_then(|count| count.to_index()).filter(|count| *count <= u32::MAX as usize);
                let repeated = elements[0].repeated(count.ok_or("a length")?);
                return self.expect("]").map(|()| repeated);
            }
            self.separator("]")?;
        }
        Ok(Val::seq(elements))
    }

    fn separator(&mut self, close: &str) -> Read<()> {
        let is_last = self.rest.trim_ascii_start().starts_with(close.as_bytes());
        if is_last { Ok(()) } else { self.expect(",").map_err(|comma| format!("{comma} or `{close}`")) }
    }

    fn positional(&mut self, variant: usize, shapes: &[Shape<'_>]) -> Read {
        self.expect("(")?;
        let fields =
            shapes.iter().map(|shape| self.value(*shape).and_then(|field| self.separator(")").map(|()| field)));
        let fields = fields.collect::<Read<Vec<_>>>()?;
        self.expect(")").map(|()| Val::data(variant as u32, fields))
    }

    fn named(&mut self, definition: &Definition) -> Read {
        let paths = definition.variants.iter().map(|variant| variant.path);
        let bare = paths.clone().map(|path| path.rsplit(':').next().unwrap_or(path));
        let position = self.one_of(paths).or_else(|expected| self.one_of(bare).map_err(|_| expected))?;
        let variant = &definition.variants[position];
        let Some(names) = variant.names else {
            let has_none = variant.fields.is_empty() && !self.rest.trim_ascii_start().starts_with(b"(");
            return if has_none {
                Ok(Val::data(position as u32, []))
            } else {
                self.positional(position, variant.fields)
            };
        };
        self.expect("{")?;
        let mut fields = vec![None; names.len()];
        while fields.iter().any(Option::is_none) {
            let missing: Vec<usize> = (0..names.len()).filter(|field| fields[*field].is_none()).collect();
            let field = missing[self.one_of(missing.iter().map(|field| names[*field]))?];
            self.expect(":")?;
            fields[field] = Some(self.value(variant.fields[field])?);
            self.separator("}")?;
        }
        self.expect("}").map(|()| Val::data(position as u32, fields.into_iter().flatten()))
    }
}
