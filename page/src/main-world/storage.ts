// Copies an origin's local storage and IndexedDB out of one browser context and into another.

/** A database larger than this is a site's cache, not its login. */
const LARGEST_DATABASE = 256 * 1024;
const MOST_RECORDS = 200;

export type Index = { name: string; keyPath: string | string[]; unique: boolean; multiEntry: boolean };
export type Table = {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  indexes: Index[];
  keys: IDBValidKey[];
  values: unknown[];
};
export type Database = { name: string; version: number; tables: Table[] };
export type Stored = { local: Record<string, string>; databases?: Database[] };

/** Adds `stored` to the storage. Without it, gives what is there. */
export async function main(expectedOrigin: string, stored: Stored | null) {
  if (origin !== new URL(expectedOrigin).origin) throw new Error("another origin");
  if (stored) {
    for (const [name, value] of Object.entries(stored.local)) localStorage.setItem(name, value);
    await Promise.all((stored.databases ?? []).map(writeDatabase));
    return null;
  }
  const local = Object.fromEntries(
    Object.keys(localStorage)
      .sort()
      .map((name) => [name, localStorage.getItem(name)]),
  );
  const databases = (
    await Promise.all((await indexedDB.databases()).map(({ name = "" }) => readDatabase(name)))
  ).flat();
  return localStorage.length + databases.length > 0 ? { local, databases } : null;
}

function answered<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

/** Whether JSON would carry it unharmed. A key or a file would come out as an empty object. */
function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  return (
    (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) && Object.values(value).every(isPlain)
  );
}

/** Nothing, unless all of it can be copied. */
async function readDatabase(name: string): Promise<Database[]> {
  const database = await answered(indexedDB.open(name));
  try {
    const tables = await Promise.all(
      [...database.objectStoreNames].map(async (table) => {
        const store = database.transaction(table).objectStore(table);
        const indexes = [...store.indexNames]
          .map((index) => store.index(index))
          .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
        const [keys, values] = await Promise.all([
          answered(store.getAllKeys(null, MOST_RECORDS + 1)),
          answered(store.getAll(null, MOST_RECORDS + 1)),
        ]);
        return { name: table, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, keys, values };
      }),
    );
    const isWhole = tables.every(({ keys }) => keys.length <= MOST_RECORDS) && isPlain(tables);
    return isWhole && JSON.stringify(tables).length <= LARGEST_DATABASE
      ? [{ name, version: database.version, tables }]
      : [];
  } catch {
    return [];
  } finally {
    database.close();
  }
}

async function writeDatabase({ name, version, tables }: Database) {
  const opening = indexedDB.open(name, version);
  opening.addEventListener("upgradeneeded", () => {
    for (const { name, keyPath, autoIncrement, indexes } of tables.filter(
      ({ name }) => !opening.result.objectStoreNames.contains(name),
    )) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
    }
  });
  // The site has a later version of it there already.
  const database = await answered(opening).catch(() => null);
  if (!database) return;
  for (const { name, keyPath, keys, values } of tables) {
    const transaction = database.transaction(name, "readwrite");
    values.forEach((value, at) => transaction.objectStore(name).put(value, keyPath === null ? keys[at] : undefined));
    await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
  }
  database.close();
}
