// Sessions side by side on look-alike pages, with the same ref numbers, each sending orders of its own.

import { refOf } from "./rig.mjs";

const MEMORY_LIMIT_MB = 100;
/** What the daemon may gain between the first tenth of the run and its end, and still count as flat. */
const GROWTH_LIMIT_MB = 10;
const ORDERS_PER_PAGE = 10;

export async function load(rig, { sessions, actions }) {
  const memory = { daemon: [], driver: [] };
  const sent = new Map();
  let done = 0;

  async function act(session, words, expected) {
    // Twenty sessions can wait long for a turn on a small machine, and that is not a failure.
    const reply = await rig.expect(session, ["--timeout", "60s", ...words], expected);
    if (++done % Math.ceil(actions / 10) === 0) {
      for (const { part, megabytes } of rig.family()) memory[part]?.push(Math.round(megabytes));
      console.error(`${done} actions, daemon ${memory.daemon.at(-1)} MB`);
    }
    return reply;
  }

  async function work(session) {
    let page = "";
    for (let round = 0; ; round++) {
      if (done >= actions) return;
      if (round % ORDERS_PER_PAGE === 0) {
        page = await act(session, ["open", `${rig.url(session)}&round=${round}`], `# ${session}\n`);
      }
      const id = `${session}-${round}`;
      sent.set(id, session);
      await act(session, ["fill", refOf(page, "input[Order]"), id]);
      await act(session, ["click", round % 2 ? "button[Send]" : refOf(page, "button[Send]")], `Sent ${id}`);
      await act(session, round % 2 ? ["snapshot"] : ["get", "value", "input[Order]"], id);
    }
  }

  await Promise.all(Array.from({ length: sessions }, (_, index) => work(`s${index}`)));

  const ids = new Set([...sent.keys(), ...rig.orders.keys()]);
  const astray = [...ids].filter((id) => rig.orders.get(id)?.join() !== sent.get(id));
  for (const id of astray) rig.problem(`order "${id}" came from [${rig.orders.get(id) ?? ""}]`);
  const [peak, growth] = [Math.max(...memory.daemon), memory.daemon.at(-1) - memory.daemon[0]];
  if (peak >= MEMORY_LIMIT_MB) rig.problem(`the daemon reached ${peak} MB`);
  if (growth > GROWTH_LIMIT_MB) rig.problem(`the daemon grew by ${growth} MB`);
  return { sessions, actions: done, orders: sent.size, ordersAstray: astray.length, megabytes: memory };
}
