//! The object that a session's file describes. Its values stay in the file, and only the way to each change is opened.

use std::path::Path;

use crate::agents::reading::{Json, Members, Record, Span, lines};
use crate::error::{Error, Result};

pub enum Value {
    Stored(Span),
    Object(Vec<(String, Value)>),
    Array(Vec<Value>),
}

/// The session in a log or an export, and the count of changes that could not be applied.
pub fn replay(path: &Path) -> Result<(Value, usize)> {
    let file = Span::of_file(path)?;
    let mut lines = file.lines().into_iter().map(Value::Stored);
    let whole = |mut line: Value| line.get("kind").is_some().then(|| line.take("v"))?;
    let Some(mut session) = lines.next().and_then(whole) else {
        let mut export = Value::Stored(file);
        export
            .get("requests")
            .ok_or_else(|| Error::new(format!("{} is cut short, or holds no chat", path.display())))?;
        return Ok((export, 0));
    };
    let skipped = lines.filter_map(|line| session.apply(line).is_none().then_some(())).count();
    Ok((session, skipped))
}

impl Value {
    /// An object's member, or an array's by its index.
    pub fn get(&mut self, key: &str) -> Option<&mut Self> {
        match self.opened() {
            Self::Object(members) => members.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value),
            Self::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
            Self::Stored(_) => None,
        }
    }

    pub fn take(&mut self, key: &str) -> Option<Self> {
        let Self::Object(members) = self.opened() else { return None };
        Some(members.remove(members.iter().position(|(name, _)| name == key)?).1)
    }

    /// An array's items. Some builds stored a list as an object with the keys `0`, `1` and so on.
    pub fn into_items(mut self) -> Vec<Self> {
        self.opened();
        match self {
            Self::Array(items) => items,
            Self::Object(members) => members.into_iter().map(|(_, value)| value).collect(),
            Self::Stored(_) => Vec::new(),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(Record<'_>) -> T) -> Option<T> {
        if let Self::Stored(span) = self {
            return span.read(read);
        }
        let mut bytes = Vec::new();
        self.write(&mut bytes)?;
        lines::fetched_record(move || Ok(bytes.clone()), read).ok()?
    }

    /// What `read` makes of the member at `path`.
    pub fn field<T>(&mut self, path: &[&str], read: impl FnOnce(Json<'_>) -> Option<T>) -> Option<T> {
        path.iter().try_fold(self, |value, key| value.get(key))?.read(|record| read(record.json))?
    }

    pub fn flag(&mut self, key: &str) -> bool {
        self.field(&[key], |value| Some(value.is_true())).unwrap_or(false)
    }

    fn opened(&mut self) -> &mut Self {
        if let Self::Stored(span) = self {
            match span.members() {
                Some(Members::Object(members)) => {
                    *self = Self::Object(members.into_iter().map(|(key, value)| (key, Self::Stored(value))).collect());
                }
                Some(Members::Array(items)) => *self = Self::Array(items.into_iter().map(Self::Stored).collect()),
                None => {}
            }
        }
        self
    }

    /// `None` for a change that is torn, or whose place is missing.
    fn apply(&mut self, mut change: Self) -> Option<()> {
        let kind: u8 = change.field(&["kind"], |it| it.number())?;
        if kind == 0 {
            *self = change.take("v")?;
            return Some(());
        }
        let name = |key: Json<'_>| key.string().unwrap_or_else(|| String::from_utf8_lossy(key.raw()).into());
        let path: Vec<_> = change.field(&["k"], |keys| Some(keys.items().map(name).collect()))?;
        let (last, leading) = path.split_last()?;
        let parent = leading.iter().try_fold(self, |value, key| value.get(key))?;
        match (kind, change.take("v")) {
            (1, Some(value)) => parent.set(last, value),
            (1 | 3, _) => {
                parent.take(last);
                Some(())
            }
            (2, added) => {
                let old = parent.get(last).map(|old| std::mem::replace(old, Self::Array(Vec::new())));
                let mut items = old.map(Self::into_items).unwrap_or_default();
                items.truncate(change.field(&["i"], |it| it.number()).unwrap_or(usize::MAX));
                items.extend(added.map(Self::into_items).unwrap_or_default());
                parent.set(last, Self::Array(items))
            }
            _ => None,
        }
    }

    fn set(&mut self, key: &str, value: Self) -> Option<()> {
        if let Some(old) = self.get(key) {
            *old = value;
            return Some(());
        }
        match self {
            Self::Object(members) => members.push((key.into(), value)),
            Self::Array(items) if key.parse() == Ok(items.len()) => items.push(value),
            _ => return None,
        }
        Some(())
    }

    fn write(&self, out: &mut Vec<u8>) -> Option<()> {
        let (brackets, members): (_, Vec<_>) = match self {
            Self::Stored(span) => return span.bytes().ok().map(|bytes| out.extend(bytes)),
            Self::Object(members) => (b"{}", members.iter().map(|(key, value)| (Some(key), value)).collect()),
            Self::Array(items) => (b"[]", items.iter().map(|item| (None, item)).collect()),
        };
        out.push(brackets[0]);
        for (index, (key, value)) in members.into_iter().enumerate() {
            out.extend((index > 0).then_some(b','));
            if let Some(key) = key {
                out.extend(format!("{}:", serde_json::Value::from(key.as_str())).bytes());
            }
            value.write(out)?;
        }
        out.push(brackets[1]);
        Some(())
    }
}
