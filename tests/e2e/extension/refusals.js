// Runs in a page of the extension, and reports what becomes of each call.
(async () => {
  const { Debugging, describe } = await import("./debugging.js");
  const sharing = await import("./sharing.js");
  const sent = [];
  const debugging = new Debugging((message) => sent.push(JSON.stringify(message)), () => {});
  chrome.debugger.onEvent.addListener((...event) => debugging.onEvent(...event));
  const [[shared], [unshared]] = await Promise.all(["Shared", "Private"].map((title) => chrome.tabs.query({ title })));

  const lines = [];
  const attempt = async (label, call) => {
    lines.push(`${label}: ${await debugging.perform(call).then(() => "done", describe)}`);
  };
  const command = (tab, method, params = {}) =>
    attempt(`${tab.title} ${method}`, { kind: "command", tab: tab.id, session: null, method, params });

  await attempt("open with nothing shared", { kind: "open", url: "about:blank" });
  sharing.add(shared.id);
  await debugging.perform({ kind: "attach" });
  lines.push(`attached: ${sent.map((message) => JSON.parse(message).attached.info.title).join()}`);

  await command(shared, "Runtime.evaluate", { expression: "1" });
  await command(unshared, "Runtime.evaluate", { expression: "1" });
  await attempt("close Private", { kind: "close", tab: unshared.id });
  await attempt("open the passwords", { kind: "open", url: "chrome://password-manager" });
  await command(shared, "Page.navigate", { url: "chrome://password-manager" });
  await command(shared, "Target.getTargetInfo", { targetId: "another" });
  for (const method of [
    "Network.getCookies",
    "Network.getAllCookies",
    "Network.setCookie",
    "Network.loadNetworkResource",
    "Page.deleteCookie",
    "Storage.getCookies",
    "Autofill.trigger",
    "WebAuthn.getCredentials",
    "Target.attachToTarget",
  ]) {
    await command(shared, method);
  }

  await command(shared, "Network.enable");
  await command(shared, "Page.reload");
  const heard = (text) => sent.some((message) => message.includes(text));
  while (!heard("requestWillBeSentExtraInfo") || !heard("responseReceivedExtraInfo")) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  lines.push(`the cookie is in network events: ${heard("s3cret")}`);
  return lines.join("\n");
})();
