//! What an action may do, and who must agree first.
