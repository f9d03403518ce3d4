// How a careful model works each tool: it batches each round, acts only on refs that it was shown, and
// reads more only when what it has does not hold what it needs.

const EREF_ROLES = { textbox: "input", searchbox: "input", spinbutton: "input", combobox: "select" };

function findRef(view, [, role, name]) {
  const [compactRole, quoted] = [EREF_ROLES[role] ?? role, RegExp.escape(name)];
  // The built-in tool leaves icon glyphs in names, and Tool Search escapes its quotes.
  const builtin = String.raw`- '?${role} \\?"[^\w"]*${quoted}\s*\\?"(?: \[[\w=]+\])*? \[ref=(\w+)\]`;
  const compact = String.raw`\b(e\d+)=${compactRole}\[\??${quoted}\]`;
  return view.match(compact)?.[1] ?? view.match(builtin)?.[1];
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

const failed = (reply) => /"status": "error"|^error /m.test(reply);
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
      let reply = await act(steps, view);
      // A full snapshot also gives refs to links in closed menus, which cannot be clicked.
      if (failed(reply)) reply = await act(steps, (view = await snapshot({ interactive: true })()));
      if (failed(reply)) throw new Error(reply);
      // Reading text leaves the refs alive, and is the cheapest way to check a result.
      if (sees) await readUntil(reply, (seen) => seen.includes(sees), [text]);
      if (steps.at(-1)[1] === "link") view = reply;
    }
  };
