// Kills a random part of eref at a random moment around a click, and checks what follows.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { refOf } from "./rig.mjs";

const SESSION = "victim";
/** Each part that is killed, and the parts that outlive it. */
const SURVIVORS = {
  daemon: [],
  driver: ["daemon"],
  browser: ["daemon", "driver"],
  renderer: ["daemon", "driver", "browser", "helper"],
};
const LATEST_KILL_MS = 150;

export async function kills(rig, { kills: count, seed }) {
  const random = lehmer(seed);
  const tally = { daemon: 0, driver: 0, browser: 0, renderer: 0, interrupted: 0, recovered: 0 };
  const recoveries = [];
  const open = () => rig.expect(SESSION, ["open", rig.url(SESSION)], "button[Send]");
  let page = await open();

  for (let round = 0; round < count; round++) {
    const problemsBefore = rig.problems.length;
    const part = Object.keys(SURVIVORS)[Math.floor(random() * 4)];
    const [id, button] = [`${part}-${round}`, refOf(page, "button[Send]")];
    await rig.expect(SESSION, ["fill", "input[Order]", id]);
    const family = rig.family();
    const click = random() < 0.75 ? rig.eref(SESSION, "click", button) : undefined;
    await sleep(random() * LATEST_KILL_MS);
    for (const { pid } of family.filter((member) => member.part === part)) kill(pid);
    tally[part]++;

    const reply = await click;
    const killedAt = Date.now();
    page = await open();
    // That is a failure already; it need not spoil the rounds after it.
    if (!page.includes("button[Send]")) page = await open();
    recoveries.push(Date.now() - killedAt);
    const old = await rig.eref(SESSION, "click", button);
    if (!old.text.includes("error REF_")) rig.problem(`${id}: the old ref gave ${old.text}`);
    await rig.expectGone(family.filter((member) => !SURVIVORS[part].includes(member.part)), `after ${id}`);

    const arrived = rig.orders.get(id)?.length ?? 0;
    const possible = reply?.ok ? [1] : reply?.text.includes("may have") ? [0, 1] : [0];
    if (!possible.includes(arrived)) rig.problem(`${id} arrived ${arrived} times after: ${reply?.text}`);
    if (reply && !reply.ok) tally.interrupted++;
    if (rig.problems.length === problemsBefore) tally.recovered++;
    if ((round + 1) % 10 === 0) console.error(`${round + 1} kills, ${tally.recovered} recovered`);
  }

  const family = rig.family();
  await rig.expect(SESSION, ["shutdown"]);
  await rig.expectGone(family, "after shutdown");
  if (existsSync(join(rig.home, "run/daemon.sock"))) rig.problem("the socket is left");
  if (lstatSync(join(rig.home, "profile/SingletonLock"), { throwIfNoEntry: false })) {
    rig.problem("the profile lock is left");
  }
  recoveries.sort((a, b) => a - b);
  return { kills: count, ...tally, medianRecoveryMs: recoveries[count >> 1], slowestRecoveryMs: recoveries.at(-1) };
}

function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    // A spare renderer can end by itself at any time.
    if (error.code !== "ESRCH") throw error;
  }
}

/** Numbers in (0, 1) that repeat for a seed. */
function lehmer(seed) {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => (state = (state * 48_271) % modulus) / modulus;
}
