//! The official TypeScript client, as `client.mjs` offers it.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Eref, Running, npm_package, repository};

pub struct Client {
    process: Running,
    pub tools: Vec<Value>,
}

impl Client {
    /// `settings` has the `args` of `eref mcp`, or a `url` and `token`; and any `answers` to elicitations.
    pub fn connect(eref: &Eref, settings: Value) -> Self {
        npm_package("@modelcontextprotocol/sdk");
        let mut node = eref.program(eref_browser::setup::find_node().unwrap());
        let process =
            Running::start(node.arg(repository("tests/e2e/mcp/client.mjs")).arg(settings.to_string()));
        let mut client = Self { process, tools: Vec::new() };
        client.tools = client.receive()["tools"].as_array().unwrap().clone();
        client
    }

    pub fn stdio(eref: &Eref, args: &[&str]) -> Self {
        Self::connect(eref, json!({"args": args}))
    }

    pub fn send(&mut self, message: Value) {
        writeln!(self.process.stdin(), "{message}").unwrap();
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.process.line()).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.send(json!({"name": tool, "arguments": arguments}));
        self.receive()
    }

    /// The text of a call that must succeed, without the tags around it.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_eq!(result["isError"], false, "{tool}: {result}");
        let lines: Vec<_> = text(&result).lines().collect();
        match lines.as_slice() {
            [first, inner @ .., _] if first.starts_with("<untrusted-page-") => inner.join("\n"),
            all => all.join("\n"),
        }
    }

    #[track_caller]
    pub fn command(&mut self, command: impl Into<Value>) -> String {
        self.ok("browser_tool", json!({"command": command.into()}))
    }

    #[track_caller]
    pub fn refused(&mut self, command: &str, code: &str) {
        let result = self.call("browser_tool", json!({"command": command}));
        assert!(result["isError"] == true && text(&result).contains(&format!("error {code}: ")), "{result}");
    }

    /// Hangs up as a client should.
    pub fn close(self) {
        let output = self.process.finish();
        assert_eq!(output.status, 0, "{output}");
    }
}

pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_default()
}
