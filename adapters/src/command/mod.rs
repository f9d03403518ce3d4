//! The command grammar that the shell and every tool share.
