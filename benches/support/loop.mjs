// One turn of an agent's loop on any page, through a counter that is added to it. Each reply must show the new count.

import { andLook, performAll } from "../tools/tool.mjs";

/** @import { Step, Tool } from "../tools/tool.mjs" */

/** Runs in the page. */
function counter() {
  const [panel, step, display] = ["div", "button", "button"].map((tag) => document.createElement(tag));
  panel.style.cssText = "position:fixed;left:400px;top:200px;z-index:2147483647";
  step.textContent = "Count up";
  let count = 0;
  const countUp = () => {
    display.textContent = `Counted ${++count} times`;
    return count;
  };
  step.onclick = countUp;
  panel.append(step, display);
  document.body.prepend(panel);
  Object.assign(window, { countUp });
}

/** @param {Tool} tool */
export const addCounter = (tool) => tool.evaluate(`(${counter})()`);

/** @param {Tool} tool */
export async function timeLoop(tool) {
  const count = await tool.evaluate("countUp()");
  /** @param {Step[]} steps @param {number} expected */
  const see = async (steps, expected) => {
    const answer = await performAll(tool, steps);
    if (!answer.text.toLowerCase().includes(`counted ${expected} times`)) throw new Error(`${tool.name} did not show count ${expected}:\n${answer.text.slice(0, 500)}`);
    return answer;
  };
  const changed = await see([{ verb: "look" }], count);
  const unchanged = await see([{ verb: "look" }], count);
  const ref = tool.controls(unchanged.text).find(({ name }) => /^count up$/i.test(name))?.ref;
  const click = await see(andLook(tool, [{ verb: "click", ref }]), count + 1);
  return { changed: changed.ms, unchanged: unchanged.ms, click: click.ms };
}
