// Signs in to a real Gitea from a real gateway, with a password and a one-time code: once by a scripted model, and once
// from cron. Fails if either value is then in what the model was sent, in the gateway's folder or in eref's home.

import assert from "node:assert/strict";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { EREF, Gateway } from "../../tests/e2e/gateway/rig/gateway.mjs";
import { codeAt, filesWith } from "../../tests/e2e/gateway/rig/secrets.mjs";
import { serve, stop } from "../field/apps.mjs";
import { tasksOf } from "../field/trial.mjs";
import { using } from "../tools/tool.mjs";

const [{ url, login }] = tasksOf("gitea");
const currentStep = () => Math.floor(Date.now() / 30_000);
const SIGN_IN = `open ${url}user/login; fill input[Username] ${login.username}; fill input[Password] --secret gitea;
  click "button[Sign In]"; fill input[Passcode] --secret gitea-code; click button[Verify]; navigate ${url}user/settings; get value input[Username]`;

function fromBase32(text) {
  const bits = [...text].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"));
  return Buffer.from(bits.join("").match(/.{8}/g).map((byte) => parseInt(byte, 2)));
}

/** Turns two-factor sign-in on as the user would, and gives the key. */
async function enrol() {
  const cookies = new Map();
  const visit = async (path, form) => {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const sent = form && { method: "POST", body: new URLSearchParams({ ...form, _csrf: cookies.get("_csrf")?.split("=")[1] }) };
    const response = await fetch(url + path, { headers, redirect: "manual", ...sent });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    return response.text();
  };
  await visit("user/login");
  await visit("user/login", { user_name: login.username, password: login.password });
  const path = "user/settings/security/two_factor/enroll";
  const [key] = (await visit(path)).match(/\b[A-Z2-7]{32,}\b/);
  await visit(path, { passcode: codeAt(fromBase32(key), currentStep() - 1, 6) });
  return key;
}

const folder = mkdtempSync(join(tmpdir(), "eref-field-"));
chmodSync(folder, 0o755);
const [data, gateway] = [join(folder, "gitea"), await Gateway.create()];
await serve("gitea", data);
try {
  const [key, firstStep] = [await enrol(), currentStep()];
  await using([gateway], async () => {
    await gateway.run(EREF, "openclaw", "install");
    gateway.configure({ agents: { ownership: "explicit", entries: { main: {}, night: {} } } });
    await gateway.start();
    const store = (name, value, ...flags) => gateway.feed(value, EREF, "secret", "set", name, "--origin", url, "--for", "gateway", ...flags);
    await store("gitea", login.password);
    await store("gitea-code", key, "--totp");

    const turn = await gateway.turn("main", async (model) => assert.match(await model.eref(SIGN_IN), /^"?mara"?$/m));
    // Another agent, which the first one's login does not reach.
    assert.match(await gateway.eref("night", ["workflow", "save", "sign-in", SIGN_IN]), /saved/);
    const run = await gateway.cronScript("night", `return { notify: (await eref_script({ command: "workflow run sign-in" })).text }`);
    assert.match(run.summary ?? run.error, /^"?mara"?$/m);

    const said = JSON.stringify([turn.exchanges, run, gateway.output]);
    const codes = Array.from({ length: currentStep() - firstStep + 1 }, (_, n) => codeAt(fromBase32(key), firstStep + n, 6));
    for (const value of [login.password, key, ...codes]) assert.doesNotMatch(said, new RegExp(`\\b${value}\\b`));
    assert.deepEqual(filesWith(gateway.folder, [login.password, key]).filter((file) => file !== join(gateway.home, "secrets.json")), []);
    console.log("Both signed in, and only eref's store of secrets has the password or the key.");
    // Six digits also turn up by chance, so these are for a person to look at.
    console.log("Files with the digits of a code:", filesWith(gateway.folder, codes));
  });
} finally {
  await stop(data);
  rmSync(folder, { recursive: true });
}
