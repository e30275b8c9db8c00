//! Redacting a program's output line by line, as it comes.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::redact::{self, Redactor};

pub struct Cleaner<'a> {
    redactor: &'a Redactor,
    /// Alone, a line of a key's body matches no rule.
    in_key: bool,
}

impl<'a> Cleaner<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, in_key: false }
    }

    /// A line of JSON stays JSON.
    pub fn clean(&mut self, line: &str) -> String {
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
        if self.in_key
            && line.split_whitespace().last().is_some_and(|word| word.len() >= 16 && word.bytes().all(is_base64))
        {
            return format!("{}:{}]", redact::MARK, redact::Kind::PrivateKey);
        }
        if line.contains("PRIVATE KEY") {
            self.in_key = line.contains("-----BEGIN") && !line.contains("-----END");
        }
        let clean = self.redactor.clean(line);
        if clean == line || !line.starts_with('{') || serde_json::from_str::<IgnoredAny>(&clean).is_ok() {
            return clean;
        }
        serde_json::from_str(line).map_or(clean, |mut record| {
            self.clean_strings(&mut record);
            record.to_string()
        })
    }

    fn clean_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redactor.clean(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.clean_strings(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.clean_strings(field)),
            _ => {}
        }
    }
}
