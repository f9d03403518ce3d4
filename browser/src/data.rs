//! A reply's result for programs. It is JSON only on its way to another process or to the user.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

use crate::Target;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged, from = "Value")]
pub enum Data {
    #[default]
    None,
    Page(PageData),
    Targets {
        targets: Vec<TargetData>,
    },
    File {
        path: PathBuf,
    },
    /// Of a batch: one for each step that was done.
    Steps {
        steps: Vec<Data>,
    },
    /// A step's own result, and the page that it led to.
    WithPage {
        #[serde(flatten, serialize_with = "as_json")]
        own: Box<Data>,
        #[serde(flatten)]
        page: PageData,
    },
    /// A command's own, which no other code reads.
    Other(Value),
}

/// The data of a snapshot or a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageData {
    pub url: String,
    pub title: String,
    pub controls: Controls,
    pub elements: Vec<ElementData>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub shown: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElementData {
    pub r#ref: Option<String>,
    pub role: String,
    pub name: String,
    pub tag: String,
    pub text: String,
    /// Left, top, width and height in the whole page.
    pub r#box: [i64; 4],
}

/// What a step's target turned out to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetData {
    pub r#ref: Option<Ref>,
    pub role: String,
    pub name: String,
    /// With `within` as its `--in`, this finds the element again with no snapshot.
    #[serde(serialize_with = "print_target", deserialize_with = "parse_target")]
    pub target: Target,
    pub within: Option<String>,
}

/// Flattening a `Data` into a `Data` directly would be a type without end.
fn as_json<S: Serializer>(data: &Data, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::json!(data).serialize(serializer)
}

fn print_target<S: Serializer>(target: &Target, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(target)
}

fn parse_target<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Target, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
}

/// The number of a ref, which JSON spells as `"e5"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ref(pub u32);

impl Serialize for Ref {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("e{}", self.0))
    }
}

impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = String::deserialize(deserializer)?.strip_prefix('e').and_then(|it| it.parse().ok());
        number.map(Self).ok_or_else(|| D::Error::custom("expected a ref such as e5"))
    }
}

impl Data {
    /// The page that the reply shows whole, if the request wanted data.
    pub fn page(&self) -> Option<&PageData> {
        if let Self::Page(page) | Self::WithPage { page, .. } = self { Some(page) } else { None }
    }

    /// The elements that a single step acted on.
    pub fn targets(&self) -> &[TargetData] {
        match self {
            Self::Targets { targets } => targets,
            Self::WithPage { own, .. } => own.targets(),
            _ => &[],
        }
    }

    /// A value that is no object, such as the string of `get text`, has no room for the page.
    pub(crate) fn with_page(self, page: PageData) -> Self {
        match self {
            Self::None | Self::Other(Value::Null) => Self::Page(page),
            Self::Other(ref value) if !value.is_object() => self,
            own => Self::WithPage { own: Box::new(own), page },
        }
    }

    fn recognize(value: &Value) -> Option<Self> {
        let fields = value.as_object()?;
        match fields.keys().map(String::as_str).collect::<Vec<_>>()[..] {
            ["targets"] => Some(Self::Targets { targets: Vec::deserialize(&value["targets"]).ok()? }),
            ["path"] => Some(Self::File { path: value["path"].as_str()?.into() }),
            ["steps"] => Some(Self::Steps { steps: Vec::deserialize(&value["steps"]).ok()? }),
            ["url", "title", "controls", "elements"] => PageData::deserialize(value).ok().map(Self::Page),
            [ref own @ .., "url", "title", "controls", "elements"] => {
                let own = own.iter().map(|&name| (name, value[name].clone())).collect::<Value>();
                Some(Self::from(own).with_page(PageData::deserialize(value).ok()?))
            }
            _ => None,
        }
    }
}

/// The JSON has no tag, and any release may have written it. A script's value can have any shape too, so a
/// type is taken only if it gives the same JSON back.
impl From<Value> for Data {
    fn from(value: Value) -> Self {
        let is_exact = |typed: &Self| serde_json::to_vec(typed).ok() == serde_json::to_vec(&value).ok();
        match Self::recognize(&value).filter(is_exact) {
            Some(typed) => typed,
            None if value.is_null() => Self::None,
            None => Self::Other(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TARGETS: &str =
        r#""targets":[{"ref":"e5","role":"link","name":"Next","target":"link[Next]#2","within":null}]"#;
    const PAGE: &str = r#""url":"about:blank","title":"A","controls":{"shown":0,"total":3},"elements":[]"#;

    fn read(json: &str) -> Data {
        let data = serde_json::from_str(json).unwrap();
        assert_eq!(json!(data).to_string(), json);
        data
    }

    #[test]
    fn the_first_releases_json_is_read_into_types() {
        let click = format!("{{{TARGETS},{PAGE}}}");
        assert_eq!(read(&click).targets()[0].r#ref, Some(Ref(5)));
        assert_eq!(read(&click).page().unwrap().controls.total, 3);
        assert!(read(&format!(r#"{{"position":9,{PAGE}}}"#)).page().is_some());
        let steps = vec![Data::None, read(&click)];
        assert_eq!(read(&format!(r#"{{"steps":[null,{click}]}}"#)), Data::Steps { steps });
    }

    #[test]
    fn a_scripts_value_that_resembles_a_type_loses_nothing() {
        let with_more = [TARGETS.replace("null", r#"null,"more":1"#), PAGE.replace("3", r#"3,"more":1"#)];
        for fields in with_more.iter().map(String::as_str).chain([r#""path":1"#, r#""steps":{}"#]) {
            assert!(matches!(read(&format!("{{{fields}}}")), Data::Other(_)), "{fields}");
        }
    }

    #[test]
    fn a_page_joins_an_object_and_leaves_other_values_alone() {
        let page = read(&format!("{{{PAGE}}}")).page().unwrap().clone();
        let joined = |own: Value| json!(Data::from(own).with_page(page.clone())).to_string();
        assert_eq!(joined(json!({"url": "earlier"})), format!("{{{PAGE}}}"));
        assert_eq!(joined(json!([1])), "[1]");
    }
}
