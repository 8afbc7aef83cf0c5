// Has Duly deliver an order later: node create-task.mjs ORDER DELAY
const [order, delay] = process.argv.slice(2);
// The id makes it safe to send this again, such as after a time-out.
const task = { id: `close-${order}`, target: "orders", after: delay, payload: { order } };
const reply = await fetch(`${process.env.DULY_URL ?? "http://127.0.0.1:7700"}/v1/tasks`, {
  method: "POST",
  headers: { Authorization: `Bearer ${process.env.DULY_TOKEN}`, "Content-Type": "application/json" },
  body: JSON.stringify(task),
  signal: AbortSignal.timeout(10_000),
});
(reply.ok ? console.log : console.error)(`${reply.status} ${await reply.text()}`);
process.exitCode = reply.ok ? 0 : 1;
