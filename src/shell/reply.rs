//! What a command hands back: the same answer as text and as JSON.

use std::fmt::Display;

use serde_json::{Map, Value, json};

use crate::error::Error;
use crate::geometry::Rect;
use crate::world::World;

#[derive(Debug, Default)]
pub struct Reply {
    /// Whole lines. Anything from a file or a user must have been made printable.
    pub text: String,
    fields: Map<String, Value>,
    /// A list field that is too long to hold as values.
    list: Option<JsonList>,
    /// Why the command stopped short. Its text and fields tell how far it got.
    pub failure: Option<Error>,
}

/// A field that holds a list, kept as JSON text.
#[derive(Debug)]
pub struct JsonList {
    name: &'static str,
    items: String,
}

impl JsonList {
    pub fn new(name: &'static str) -> Self {
        Self { name, items: String::new() }
    }

    pub fn push(&mut self, item: &Value) {
        if !self.items.is_empty() {
            self.items.push(',');
        }
        self.items.push_str(&item.to_string());
    }

    pub fn bytes(&self) -> usize {
        self.items.len()
    }
}

/// Scripts get every integer as a string, since many JSON readers round large ones.
pub fn integer(number: impl Display) -> Value {
    number.to_string().into()
}

pub fn rectangle(bounds: Option<&Rect>) -> Value {
    let fields = |r: &Rect| json!({ "x": integer(&r.x), "y": integer(&r.y), "width": integer(&r.width), "height": integer(&r.height) });
    bounds.map_or(Value::Null, fields)
}

impl Reply {
    pub fn saying(line: impl Display) -> Self {
        Self::default().line(line)
    }

    pub fn line(mut self, line: impl Display) -> Self {
        self.text += &format!("{line}\n");
        self
    }

    pub fn lines(self, lines: impl IntoIterator<Item = impl Display>) -> Self {
        lines.into_iter().fold(self, Self::line)
    }

    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    pub fn list(self, list: JsonList) -> Self {
        Self { list: Some(list), ..self }
    }

    /// Adds the fields that every command that changes the world has.
    pub fn about(self, world: &World) -> Self {
        self.field("generation", integer(world.generation()))
            .field("population", integer(world.population()))
            .field("rule", world.rule_string())
            .field("bounds", rectangle(world.bounds()))
    }

    pub fn failed(self, failure: Option<Error>) -> Self {
        Self { failure, ..self }
    }

    pub fn was_interrupted(&self) -> bool {
        self.failure.as_ref().is_some_and(Error::is_interrupted)
    }

    /// One object on one line.
    pub fn to_json(&self, command: Option<&str>) -> String {
        let mut object = Map::from_iter([("command".to_owned(), command.into())]);
        object.extend(self.fields.clone());
        match &self.failure {
            _ if self.was_interrupted() => object.insert("interrupted".into(), true.into()),
            Some(error) => object.insert("error".into(), error.to_string().into()),
            None => None,
        };
        let mut text = Value::Object(object).to_string();
        if let Some(JsonList { name, items }) = &self.list {
            text.pop();
            text.extend([",\"", name, "\":[", items, "]}"]);
        }
        text + "\n"
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::default().failed(Some(error))
    }
}
