// The result of `evaluate` as JSON text, whatever it holds.

const DEEPEST = 40;

/** Awaits a promise and calls a function first. Gives up past `limit` characters. */
export async function main(result: unknown, limit: number) {
  let room = limit;
  function plain(value: unknown, path: unknown[]): unknown {
    room -= typeof value === "string" ? value.length + 3 : 2;
    if (room < 0)
      return typeof value === "string" ? `${value.slice(0, Math.max(0, value.length + room)).toWellFormed()}…` : "…";
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
    if (typeof value !== "object" || value === null) return value;
    if (path.includes(value)) return "[circular]";
    if (path.length > DEEPEST) return "[too deep]";
    if (value === window) return "[window]";
    if (value instanceof Node)
      return `[${value.nodeName.toLowerCase()}${value instanceof Element && value.id ? `#${value.id}` : ""}]`;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    const inner = [...path, value];
    if ("toJSON" in value && typeof value.toJSON === "function") return plain(value.toJSON(), inner);
    const isList = Symbol.iterator in value && !(value instanceof Map);
    const entries: any[] = [];
    for (const entry of Symbol.iterator in value ? (value as Iterable<any>) : Object.entries(value)) {
      if (room < 0) break;
      if (!isList) room -= String(entry[0]).length;
      entries.push(isList ? plain(entry, inner) : [String(entry[0]).toWellFormed(), plain(entry[1], inner)]);
    }
    return isList ? entries : Object.fromEntries(entries);
  }
  const settled = await result;
  const json = JSON.stringify(plain(typeof settled === "function" ? await settled() : settled, []));
  return { json, cut: room < 0 };
}
