//! The top levels of Chromium's own accessibility tree. eref does not read pages by it, but other tools do.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{OutlineNode, Result, driver::string, tab::Tab};

impl Tab {
    /// The nodes down to `deepest`, in document order. Nodes that Chromium ignores count as levels too.
    pub async fn outline(&self, deepest: usize) -> Result<Vec<OutlineNode>> {
        // Chromium's own depth leaves the ignored nodes out, so it gives at least these levels.
        let tree = self.cdp.send("Accessibility.getFullAXTree", json!({"depth": deepest})).await?;
        let nodes = tree["nodes"].as_array().map_or(&[][..], Vec::as_slice);
        let by_id: HashMap<_, _> = nodes.iter().map(|node| (&node["nodeId"], node)).collect();
        let mut pending: Vec<(usize, &Value)> = nodes.first().map(|root| (0, root)).into_iter().collect();
        let mut outline = Vec::new();
        while let Some((depth, node)) = pending.pop() {
            outline.push(OutlineNode {
                depth,
                role: string(&node["role"]["value"]),
                name: string(&node["name"]["value"]),
            });
            let children = node["childIds"].as_array().into_iter().flatten().filter(|_| depth < deepest);
            pending.extend(children.rev().filter_map(|id| Some((depth + 1, *by_id.get(id)?))));
        }
        Ok(outline)
    }
}
