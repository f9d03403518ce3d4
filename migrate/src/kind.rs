//! The kinds of file that hold steps.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Markdown,
    /// JSON, JSON5, or JSON with comments.
    Json,
    JsonLines,
    Yaml,
    Shell,
    /// What `eref run --file` reads.
    Commands,
    /// Text that may hold steps among other lines.
    Notes,
}

impl Kind {
    /// The kind that the file's name declares.
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Kind::Markdown,
            "json" | "json5" | "jsonc" => Kind::Json,
            "jsonl" | "ndjson" => Kind::JsonLines,
            "yaml" | "yml" => Kind::Yaml,
            "sh" | "bash" | "zsh" => Kind::Shell,
            "eref" => Kind::Commands,
            "txt" | "workflow" | "steps" | "commands" => Kind::Notes,
            _ => return None,
        })
    }

    /// Whether `start`, a file's first bytes, names a shell to run it.
    pub fn is_shell_script(start: &[u8]) -> bool {
        let start = String::from_utf8_lossy(start);
        let line = start.lines().next().and_then(|line| line.strip_prefix("#!"));
        line.is_some_and(|line| {
            line.split([' ', '/']).any(|word| matches!(word, "sh" | "bash" | "zsh" | "dash"))
        })
    }

    /// The kind of a file that someone named, whatever it is called.
    pub fn of_file(path: &Path, text: &str) -> Self {
        let by_content = if Self::is_shell_script(text.as_bytes()) { Kind::Shell } else { Kind::Notes };
        Self::of_name(path).unwrap_or(by_content)
    }
}
