// Where elements are, and drawing refs over them for a screenshot.

import { standIn } from "../reading/controls.ts";
import { elementAt, elementOf, holds, shownText } from "../dom/elements.ts";

const LABEL_HEIGHT = 15;
const COLOURS = ["#c2185b", "#1565c0", "#2e7d32", "#6a1b9a", "#bf360c"];

function boxOf(element: Element) {
  const boxes = [element, standIn(element), element.firstElementChild].map((face) => face?.getBoundingClientRect());
  return boxes.find((box) => box && box.width > 1 && box.height > 1) ?? element.getBoundingClientRect();
}

/** Each element's tag, text and box in the viewport, and whether it is on top there. */
export function measure(ids: number[]) {
  return ids.map(elementOf).map((element): Measure | null => {
    if (!element) return null;
    const { x, y, width, height } = boxOf(element);
    const hit = elementAt(x + width / 2, y + height / 2);
    const covered =
      !!hit?.closest(":modal,[aria-modal=true]") && !holds(hit.closest(":modal,[aria-modal=true]") ?? hit, element);
    const text =
      element.isContentEditable || element.matches("select,textarea")
        ? ""
        : shownText(element).slice(0, 200).toWellFormed();
    return { tag: element.localName, text, box: [x, y, width, height], covered };
  });
}

let drawing: HTMLElement | undefined;

/** @param marks each label and its box in the viewport */
export function drawRefs(marks: [string, number, number, number, number][]) {
  eraseRefs();
  drawing = document.createElement("eref-overlay");
  drawing.setAttribute("data-refs", "");
  drawing.style.cssText = "all:initial;position:absolute;left:0;top:0;pointer-events:none;overflow:visible";
  const root = drawing.attachShadow({ mode: "closed" });
  const add = (css: string, text = "") => {
    const part = root.appendChild(document.createElement("div"));
    part.style.cssText = `position:absolute;box-sizing:border-box;white-space:pre;${css}`;
    part.textContent = text;
  };
  const taken: number[][] = [];
  for (const [index, [label, left, top, width, height]] of marks.entries()) {
    const [x, y, colour, labelWidth] = [
      left + scrollX,
      top + scrollY,
      COLOURS[index % COLOURS.length],
      label.length * 7.3 + 4,
    ];
    const corners = [
      [x, y - LABEL_HEIGHT],
      [x - labelWidth, y],
      [x + width, y],
      [x, y + height],
      [x, y],
    ];
    const isFree = ([a, b]: number[]) =>
      a >= scrollX &&
      b >= (top < 0 ? 0 : scrollY) &&
      a + labelWidth <= scrollX + innerWidth &&
      taken.every(([c, d, w]) => a + labelWidth <= c || c + w <= a || Math.abs(b - d) >= LABEL_HEIGHT);
    const hidesNothing = ([a, b]: number[]) =>
      marks.every(
        ([, c, d, w, h]) =>
          h > 40 ||
          a + labelWidth <= c + scrollX + 2 ||
          c + scrollX + w <= a + 2 ||
          b + LABEL_HEIGHT <= d + scrollY + 2 ||
          d + scrollY + h <= b + 2,
      );
    const [labelX, labelY] = corners.find((corner) => isFree(corner) && hidesNothing(corner)) ??
      corners.find(isFree) ?? [x, y];
    taken.push([labelX, labelY, labelWidth]);
    add(`left:${x}px;top:${y}px;width:${width}px;height:${height}px;border:1.5px solid ${colour}`);
    add(
      `left:${labelX}px;top:${labelY}px;z-index:1;padding:0 2px;background:${colour};color:#fff;font:bold 12px/${LABEL_HEIGHT}px monospace`,
      label,
    );
  }
  // A popover is drawn over everything, modal dialogs included.
  drawing.popover = "manual";
  document.documentElement.appendChild(drawing).showPopover();
}

export function eraseRefs() {
  drawing?.remove();
  drawing = undefined;
}

/** A picture as a JPEG whose sides are at most `side`. Both are in base64. */
export async function shrinkPicture(picture: string, side: number) {
  const whole = await createImageBitmap(new Blob([Uint8Array.from(atob(picture), (byte) => byte.charCodeAt(0))]));
  const scale = Math.min(1, side / Math.max(whole.width, whole.height));
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas") as HTMLCanvasElement;
  [canvas.width, canvas.height] = [whole.width, whole.height].map((length) => Math.max(1, Math.round(length * scale)));
  const small = await createImageBitmap(whole, {
    resizeWidth: canvas.width,
    resizeHeight: canvas.height,
    resizeQuality: "high",
  });
  whole.close();
  canvas.getContext("2d")?.drawImage(small, 0, 0);
  return canvas.toDataURL("image/jpeg", 0.85).split(",")[1];
}
