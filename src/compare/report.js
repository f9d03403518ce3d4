// Pointing at a line marks its elements on the screenshot.
// @ts-check

document.addEventListener("pointerover", ({ target }) => {
  for (const mark of document.querySelectorAll(".mark")) mark.remove();
  const line = target instanceof Element ? target.closest("[data-boxes]") : null;
  const shot = line?.closest(".view")?.querySelector(".shot");
  const image = shot?.querySelector("img");
  if (!line || !shot || !image) return;

  /** @type {[number, number, number, number][]} */
  const boxes = JSON.parse(line.getAttribute("data-boxes") ?? "[]");
  const scale = image.width / image.naturalWidth;
  for (const box of boxes) {
    const [left, top, width, height] = box.map((length) => `${length * scale}px`);
    const mark = Object.assign(document.createElement("div"), { className: "mark" });
    Object.assign(mark.style, { left, top, width, height });
    image.after(mark);
  }

  // Only the screenshot scrolls: moving the report would take the line from under the pointer.
  const top = (boxes[0]?.[1] ?? 0) * scale;
  if (top < shot.scrollTop || top > shot.scrollTop + shot.clientHeight - 20) {
    shot.scrollTop = top - shot.clientHeight / 2;
  }
});
