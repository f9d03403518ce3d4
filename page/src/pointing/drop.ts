// Dropping files on an element, as from the desktop.

/** Each file's name, type and content in base64. */
import { announce } from "../reading/fields.ts";

export type SentFiles = [string, string, string][];

export function transferOf(files: SentFiles) {
  const transfer = new DataTransfer();
  for (const [name, type, data] of files)
    transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name, { type }));
  return transfer;
}

/** Whether the page took the event, by preventing what the browser would do. */
function send(element: Element, type: string, dataTransfer: DataTransfer) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2 };
  return !element.dispatchEvent(
    new DragEvent(type, { ...place, dataTransfer, bubbles: true, cancelable: true, composed: true }),
  );
}

/** Whether the page lets files be dropped there. It is shown only an empty one. */
export function takesFiles(element: Element) {
  const transfer = transferOf([["file", "", ""]]);
  send(element, "dragenter", transfer);
  const takes = send(element, "dragover", transfer);
  send(element, "dragleave", transfer);
  return takes;
}

export function dropFiles(element: Element, files: SentFiles) {
  const transfer = transferOf(files);
  for (const type of ["dragenter", "dragover", "drop"]) send(element, type, transfer);
}

export function giveFiles(input: HTMLInputElement, files: SentFiles) {
  input.files = transferOf(files).files;
  announce(input);
}
