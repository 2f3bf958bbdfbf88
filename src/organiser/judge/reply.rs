//! Finding the answer in whatever a model wrote round it.

use serde_json::{Deserializer, Map, Value};

use crate::base::input::{cell_text, fold};

/// A field of the reply's last object, in lower case.
pub fn last_field(reply: &str, name: &str) -> Option<String> {
    let object = last_json_object(reply)?;
    let (_, value) = object.iter().find(|(key, _)| fold(key) == name)?;
    Some(fold(&cell_text(value)?))
}

/// The last object that is not inside another. A bare `{}` is quoted code, not an answer.
fn last_json_object(reply: &str) -> Option<Map<String, Value>> {
    let mut last = None;
    let mut rest = reply;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut objects = Deserializer::from_str(rest).into_iter::<Map<String, Value>>();
        let mut length = 1;
        if let Some(Ok(object)) = objects.next() {
            length = objects.byte_offset();
            last = Some(object).filter(|object| !object.is_empty()).or(last);
        }
        rest = &rest[length..];
    }
    last
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn last(reply: &str) -> Option<Value> {
        last_json_object(reply).map(Value::Object)
    }

    #[test]
    fn the_last_outer_object_is_the_answer() {
        let reply =
            "It says {\"a\": 1} and `f() { é`.\n```json\n{\"b\": {\"c\": \"}\"}}\n```\ng() {}";
        assert_eq!(last(reply), Some(json!({"b": {"c": "}"}})));
    }

    #[test]
    fn garbage_holds_no_answer() {
        assert_eq!(last("left, {surely}"), None);
        assert_eq!(last(&"{\"a\":".repeat(300)), None);
    }
}
