// How a careful model works each tool: it batches each round, acts only on refs that it was shown, and
// reads more only when what it has does not hold what it needs.

import assert from "node:assert/strict";

const EREF_ROLES = { textbox: "input", searchbox: "input", spinbutton: "input", combobox: "select" };

function findRef(view, [, role, name]) {
  // The built-in tool leaves icon glyphs in names, and Tool Search escapes its quotes.
  const named = String.raw`- '?${role} \\?"[^\w"]*${RegExp.escape(name)}\s*\\?"(?: \[[\w=]+\])*? \[ref=(\w+)\]`;
  // It also leaves out a name that the lines below the control spell.
  const spelled = String.raw`- ${role} \[ref=(\w+)\](?:(?!- ${role})[^])*?\]: ${RegExp.escape(name)}(?:\n|\\n)`;
  const builtin = view.match(`${named}|${spelled}`);
  // eref drops a label's colon. A namesake that never had one is the site's own, above the page's content.
  const compact = String.raw`\b(e\d+)=${EREF_ROLES[role] ?? role}\[\??${RegExp.escape(name.replace(/:$/, ""))}\]`;
  return [...view.matchAll(compact)].at(name.endsWith(":") ? -1 : 0)?.[1] ?? builtin?.[1] ?? builtin?.[2];
}

/** The first of `reads` after which `view` satisfies `wanted`. Returns the view then. */
async function readUntil(view, wanted, reads) {
  for (const read of reads) {
    if (wanted(view)) return view;
    view = await read(view);
  }
  if (wanted(view)) return view;
  throw new Error(`the model cannot go on with:\n${view}`);
}

const failed = (reply) => /"status": "error"|(^|\d\. )error [A-Z_]+/m.test(reply);
const hasRefs = (steps) => (view) => steps.every((step) => findRef(view, step));

export async function playEref(model, url, { rounds }) {
  // eref's refs stay valid, so the model keeps all that it has seen of a page, the latest first.
  const more = async (view, command) => `${await model.eref(command)}\n${view}`;
  let view = await model.eref(`open ${url}`);
  for (const { steps, sees } of rounds) {
    const finds = steps.map((step) => (seen) => (findRef(seen, step) ? seen : more(seen, `find ${JSON.stringify(step[2])}`)));
    view = await readUntil(view, hasRefs(steps), finds);
    const command = (step) => [step[0], `@${findRef(view, step)}`, ...step.slice(3).map((value) => JSON.stringify(value))].join(" ");
    const reply = await model.eref(steps.map(command).join("; "));
    if (failed(reply)) throw new Error(reply);
    if (sees) await readUntil(reply, (seen) => seen.includes(sees), [() => model.eref("text")]);
    view = / \| http/.test(reply) ? reply : `${reply}\n${view}`;
  }
}

/** The same moves, each as a script of Code Mode. */
export function playScripts(model, url, task) {
  const eref = async (command) => {
    const { value, error } = await model.script(`return (await eref_script(${JSON.stringify({ command })})).text`);
    return value ?? assert.fail(error);
  };
  return playEref({ eref }, url, task);
}

function builtinAction([verb, , , value], ref) {
  if (verb === "fill") return { kind: "type", ref, text: value };
  return verb === "select" ? { kind: "select", ref, values: [value] } : { kind: "click", ref };
}

/** `options` are those of the model's snapshots. */
export const playBuiltin = (options) =>
  async function play(model, url, { rounds }) {
    const snapshot = (more) => () => model.browser({ action: "snapshot", ...options, ...more });
    const text = () => model.browser({ action: "text" });
    const act = (steps, view) => {
      const actions = steps.map((step) => builtinAction(step, findRef(view, step)));
      return model.browser({ action: "act", ...(actions.length > 1 ? { kind: "batch", actions } : actions[0]) });
    };
    let view = await model.browser({ action: "open", targetUrl: url });
    for (const { steps, sees } of rounds) {
      // A full snapshot of a long page is cut off, and then the controls alone are the way on.
      // The last try is for a page that was still loading, as `open` does not wait.
      view = await readUntil(view, hasRefs(steps), [snapshot(), snapshot({ interactive: true }), snapshot({ interactive: true })]);
      const reply = await act(steps, view);
      if (failed(reply)) throw new Error(reply);
      // Reading text leaves the refs alive, and is the cheapest way to check a result.
      if (sees) await readUntil(reply, (seen) => seen.includes(sees), [text]);
      // In `upgrade`, a batch lists what changed on the old page before it shows the new one.
      if (steps.at(-1)[1] === "link") view = reply.slice(Math.max(0, reply.lastIndexOf(" | http")));
    }
  };
