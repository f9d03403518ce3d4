//! Rewriting the refs in skills and workflows.
