
// The talk with eref: views come in, and the person's input goes out in order.
/* oxlint-disable no-unused-vars -- the other files use `send` */

const RETRY_MS = 1000;
const live = location.pathname.replace("/handover/", "/live/");

/** @type {Record<string, string>} The gateway's login joins these, and is stored nowhere. */
const headers = { "x-visitor": visitorName() };
/** @type {object[]} */
let outbox = [];
let [isSending, hasEnded, isOffline, lapsesAt] = [false, false, false, 0];

/** Kept, so that a reload is the same visitor. @returns {string} */
function visitorName() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return (localStorage.erefVisitor ??= fresh);
  } catch {
    return fresh;
  }
}

/** @param {"#notice" | "#login" | "main"} part */
function showOnly(part) {
  for (const each of ["#notice", "#login", "main"]) $(each).hidden = each !== part;
}

/** @param {keyof typeof words.notices} name */
function showNotice(name) {
  [$("#notice h1").textContent, $("#notice p").textContent] = words.notices[name];
  showOnly("#notice");
}

/** @param {keyof typeof words.notices} ending */
function end(ending) {
  // The other request may learn the true ending only after this one has found the link gone.
  if (hasEnded && ending === "closed") return;
  hasEnded = true;
  $("dialog").close();
  $("#picture").removeAttribute("src");
  showNotice(ending);
}

/** @returns {Promise<void>} */
async function logIn() {
  $("#refused").hidden = !headers.authorization;
  showOnly("#login");
  $("#login input").focus();
  (await new Promise((submitted) => $("#login").addEventListener("submit", submitted, { once: true }))).preventDefault();
  // A header holds bytes, and a password may be in any script.
  headers.authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode($("#login input").value.trim()))}`;
  $("#login").reset();
}

async function watch() {
  for (let seen = 0; !hasEnded; ) {
    const response = await fetch(`${live}/${seen}`, { headers }).catch(() => undefined);
    const answer = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (hasEnded) return;
    isOffline = !answer;
    if (response?.status === 401) await logIn();
    else if (response?.status === 404) end("closed");
    else if (response?.status === 409) end("taken");
    else if (!answer) await new Promise((waited) => setTimeout(waited, RETRY_MS));
    else if (answer.ending) end(answer.ending);
    else {
      $("#reason").textContent = answer.reason;
      lapsesAt = Date.now() + answer.seconds * 1000;
      showOnly("main");
      if (answer.view) draw(answer.view);
      seen = answer.view?.serial ?? seen;
    }
    showStatus();
  }
}

function showStatus() {
  const left = String(Math.max(1, Math.ceil((lapsesAt - Date.now()) / 60_000)));
  $("#left").textContent = isOffline ? words.offline : words.left.replace("{}", left);
  $("main").classList.toggle("offline", isOffline);
}

/** @param {{kind: string, pressed?: boolean} & Record<string, unknown>} input */
async function send(input) {
  // Of a pointer that only hovers, the latest place is enough.
  if (input.pressed === false && outbox.at(-1)?.pressed === false) outbox.pop();
  outbox.push(input);
  if (isSending) return;
  isSending = true;
  while (outbox.length > 0 && !hasEnded) {
    const body = JSON.stringify(outbox);
    outbox = [];
    // What may have arrived is never sent again.
    const answer = await fetch(live, { method: "POST", headers, body }).then((it) => it.json()).catch(() => undefined);
    if (answer?.ending) end(answer.ending);
  }
  isSending = false;
}

showNotice("connecting");
setInterval(showStatus, 1000);
watch();
