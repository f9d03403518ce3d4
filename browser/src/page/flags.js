// What the reader finds out about a node. `snapshots/src/node.rs` has the same bits, and explains them.

export const CONTROL = 1;
export const IN_VIEW = 1 << 1;
export const GUESSED = 1 << 2;
export const TAKES_TEXT = 1 << 3;
export const SECRET = 1 << 4;
export const MODAL = 1 << 5;
export const REPEATED = 1 << 6;
export const LIVE = 1 << 7;
export const LABEL = 1 << 8;
export const SPACED = 1 << 9;
export const BREAK = 1 << 10;
export const CODE = 1 << 11;
export const CHECKED = 1 << 12;
export const MIXED = 1 << 13;
export const SELECTED = 1 << 14;
export const PRESSED = 1 << 15;
export const EXPANDED = 1 << 16;
export const DISABLED = 1 << 17;
export const READONLY = 1 << 18;
export const INVALID = 1 << 19;
export const UNSEEN = 1 << 20;
export const PINNED = 1 << 21;
