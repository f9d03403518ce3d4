//! eref inside the OpenClaw gateway.
