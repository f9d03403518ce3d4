// An HTTPS site with the certificate in the working folder, and a SOCKS5 proxy that wants `bob` and `p#1@`.
// Prints their ports, and then a line for each connection that the proxy carries.

import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import net from "node:net";

const identity = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
const site = https.createServer(identity, (_, response) => response.end("<!doctype html><title>Router</title>"));

const proxy = net.createServer(async (client) => {
  const exchange = async (answer) => client.write(Buffer.from(answer)) && (await once(client, "data"))[0];
  client.on("error", () => {});
  await once(client, "data");
  if (!(await exchange([5, 2])).equals(Buffer.from("\x01\x03bob\x04p#1@"))) return client.end(Buffer.from([1, 1]));
  const request = await exchange([1, 0]);
  const port = request.readUInt16BE(request.length - 2);
  if (port !== site.address().port) return client.end();
  console.log("carried");
  client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  client.pipe(net.connect(port, "127.0.0.1").on("error", () => {})).pipe(client);
});

for (const server of [site, proxy]) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(server.address().port);
}
