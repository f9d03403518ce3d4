// What a routine tells `action/routine/`, which has the words for each.

interface Spot {
  x: number;
  y: number;
}

/** `isLast` says that the job is done if the move takes the page away. */
type Move = { isLast: boolean } & (
  | { kind: "script" }
  | { kind: "click"; at: Spot; count: number }
  | { kind: "drag"; from: Spot; to: Spot }
  | { kind: "keyboard"; input: { key: string } | { text: string } | { typed: string }; settles: boolean }
);

type Note =
  | { kind: "changed" | "shows"; holds: string }
  | { kind: "taken" }
  | { kind: "anyText"; value: string; options: string[] };

type Failure =
  | { kind: "rejected" | "notKept"; holds: string }
  | { kind: "form"; form: string; holds: string }
  | { kind: "outOfRange"; least: number; most: number; holds: string }
  | { kind: "lostFocus"; sent: number; of: number }
  | { kind: "codeLength"; boxes: number; given: number }
  | { kind: "codeRefused"; at: number }
  | { kind: "noOption"; value: string; options: string[]; chosen?: string[] }
  | { kind: "twins"; value: string; values?: string[] }
  | { kind: "optionDisabled" | "noDay"; value: string }
  | { kind: "stuck"; what: "wheel" | "caret" }
  | { kind: "places"; count: number; around: string[] }
  | { kind: "noFocus" | "noOptions" | "noEditor" | "unreadable" };

type Turn = { move: Move & { note?: Note } } | { done: Note | null } | { failure: Failure } | { refusal: Refusal };
