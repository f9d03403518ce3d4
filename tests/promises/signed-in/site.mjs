// A site that keeps a login in each place that sites do, and says which of them it finds. It prints its address.

import http from "node:http";

/** Storage belongs to an origin, so the port is the same on every run. */
const PORT = 17433;
const PAGE = `<!doctype html><title>Account</title>
<form method="post"><label>User <input name="user"></label>
<label>Password <input name="password" type="password"></label><button>Sign in</button></form>
<h1></h1>
<script type="module">
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const opening = indexedDB.open("account");
  opening.onupgradeneeded = () => opening.result.createObjectStore("login");
  const store = (await done(opening)).transaction("login", "readwrite").objectStore("login");
  const { cookies, newUser } = STATE;
  if (newUser) store.put((localStorage.user = newUser), "user");
  const found = { ...cookies, local: localStorage.user, indexed: await done(store.get("user")) };
  store.transaction.oncomplete = () => {
    const places = Object.entries(found).map(([place, user]) => place + "=" + user);
    document.querySelector("h1").textContent = "Found " + places.join(" ");
  };
</script>`;

/** @type {http.RequestListener} */
async function answer(request, response) {
  const form = new URLSearchParams(Buffer.concat(await request.toArray()).toString());
  const newUser = form.get("password") === "moss-secret" ? form.get("user") : null;
  if (newUser) {
    response.setHeader("Set-Cookie", [`session=${newUser}; HttpOnly`, `lasting=${newUser}; HttpOnly; Max-Age=34560000`]);
  }
  const cookies = Object.fromEntries(new URLSearchParams(request.headers.cookie?.replaceAll("; ", "&")));
  response.setHeader("Content-Type", "text/html; charset=utf-8");
  response.end(PAGE.replace("STATE", JSON.stringify({ cookies, newUser })));
}

http.createServer(answer).listen(PORT, "127.0.0.1", () => console.log(`http://127.0.0.1:${PORT}/`));
