// Receives Duly's deliveries: node receiver.mjs PORT
import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";

const toleranceSeconds = 300;
const maxBodyBytes = 1 << 20;
const key = Buffer.from((process.env.DULY_SECRET_ORDERS ?? "").replace(/^whsec_/, ""), "base64");
if (key.length === 0) {
  console.error("set DULY_SECRET_ORDERS to the target's signing key: whsec_ followed by base64");
  process.exit(1);
}

// A real service keeps these ids in its database, in the transaction that acts on the delivery.
const handled = new Set();

function isGenuine(headers, body) {
  const { "webhook-id": id = "", "webhook-timestamp": timestamp = "", "webhook-signature": signatures = "" } = headers;
  if (!/^[0-9]{1,12}$/.test(timestamp) || Math.abs(Date.now() / 1000 - Number(timestamp)) > toleranceSeconds) {
    return false;
  }
  const expected = Buffer.from("v1," + createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64"));
  // There are two signatures while the key is being changed.
  return signatures
    .split(" ")
    .map((given) => Buffer.from(given))
    .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
}

function receive(headers, body) {
  if (!isGenuine(headers, body)) return 401;
  const delivery = headers["webhook-id"];
  if (handled.has(delivery)) {
    console.log("dropped a repeat of", delivery);
  } else {
    console.log("handled", delivery, body.toString());
    handled.add(delivery);
  }
  return 204;
}

const server = createServer((request, response) => {
  const chunks = [];
  let bytes = 0;
  request.on("data", (chunk) => {
    bytes += chunk.length;
    if (bytes <= maxBodyBytes) chunks.push(chunk);
  });
  request.on("end", () => response.writeHead(bytes > maxBodyBytes ? 413 : receive(request.headers, Buffer.concat(chunks))).end());
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.log("listening on port", server.address().port));
