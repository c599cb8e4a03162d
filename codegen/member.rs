//! The Rust types that a member may have. Any other fails the build, since C would misread it.

/// Each number type, in Rust and in C++.
const NUMBERS: [(&str, &str); 12] = [
    ("bool", "bool"),
    ("f32", "float"),
    ("f64", "double"),
    ("i8", "std::int8_t"),
    ("i16", "std::int16_t"),
    ("i32", "std::int32_t"),
    ("i64", "std::int64_t"),
    ("u8", "std::uint8_t"),
    ("u16", "std::uint16_t"),
    ("u32", "std::uint32_t"),
    ("u64", "std::uint64_t"),
    ("usize", "std::size_t"),
];

/// Words that Rust allows as a member's name, and that C, C++ or their usual headers have taken.
const RESERVED: &str = "and auto bool case catch char class concept default delete double errno explicit export float \
    friend goto inline int interface long namespace new not operator or private protected public register requires \
    restrict short signed sizeof stderr stdin stdout switch template this throw typedef typename union unsigned using \
    void volatile xor";

pub struct Member {
    pub name: String,
    pub docs: Vec<String>,
    /// As Rust spells it.
    pub rust_type: String,
    pub shape: Shape,
}

/// How C reads a member. A `String` here is the Rust name of another type.
#[derive(Debug, PartialEq)]
pub enum Shape {
    Number { in_cpp: &'static str },
    Text,
    OptionalText,
    TextList,
    Enum(String),
    Pointer(String),
    OptionalPointer(String),
    ValueList(String),
    PointerList(String),
}

impl Member {
    pub fn new(name: String, docs: Vec<String>, rust_type: &str) -> Result<Self, String> {
        if name.starts_with("r#") || RESERVED.split(' ').any(|word| word == name) {
            return Err(format!("member `{name}`: C or C++ has taken that name"));
        }
        let rust_type = rust_type.replace(' ', "").replace("*const", "*const ");
        match Shape::of(&rust_type) {
            Some(shape) => Ok(Self { name, docs, rust_type, shape }),
            None => Err(format!("member `{name}`: C has no spelling for `{rust_type}`; see codegen/member.rs")),
        }
    }

    /// Whether C reads it as two members, `name` and `num_name`.
    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::TextList | Shape::ValueList(_) | Shape::PointerList(_))
    }
}

impl Shape {
    fn of(rust_type: &str) -> Option<Self> {
        if let Some((_, in_cpp)) = NUMBERS.iter().find(|(name, _)| *name == rust_type) {
            return Some(Self::Number { in_cpp });
        }
        let layers: Vec<&str> = rust_type.trim_end_matches('>').split(['<', ' ']).collect();
        match layers[..] {
            ["Text" | "Json"] => Some(Self::Text),
            ["Option", "Text"] | ["*const", "c_char"] => Some(Self::OptionalText),
            ["List", "Text"] => Some(Self::TextList),
            [.., "Text" | "Json"] => None,
            [.., name] if !name.starts_with(char::is_uppercase) || !name.chars().all(char::is_alphanumeric) => None,
            [name] => Some(Self::Enum(name.to_owned())),
            ["Box", name] => Some(Self::Pointer(name.to_owned())),
            ["Option", "Box", name] | ["*const", name] => Some(Self::OptionalPointer(name.to_owned())),
            ["List", name] => Some(Self::ValueList(name.to_owned())),
            ["List", "Box", name] => Some(Self::PointerList(name.to_owned())),
            _ => None,
        }
    }

    pub fn named_type(&self) -> Option<&str> {
        match self {
            Self::Number { .. } | Self::Text | Self::OptionalText | Self::TextList => None,
            Self::Enum(name)
            | Self::Pointer(name)
            | Self::OptionalPointer(name)
            | Self::ValueList(name)
            | Self::PointerList(name) => Some(name),
        }
    }
}
