// Waits in many ways at once, and prints each wait's name when it ends. The argument is the unit of time in seconds.

import { execFile } from "node:child_process";
import { connect, createServer } from "node:net";
import { Worker } from "node:worker_threads";

const unit = Number(process.argv[2]) * 1000;
const began = [performance.now(), Date.now()];

/**
 * Prints the name, and the time on both clocks in whole units. Node's timers may end a millisecond early.
 * @param {string} name
 */
function report(name) {
  const times = [performance.now() - began[0], Date.now() - began[1]];
  console.log(name, ...times.map((each) => `${Math.floor(each / unit + 0.1)}`));
}

setTimeout(() => report("timer"), unit);

const server = createServer().listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  connect(port, "127.0.0.1").setTimeout(2 * unit, () => report("socket_timeout"));
});

const waiting = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${3 * unit})`;
new Worker(waiting, { eval: true }).on("exit", () => report("condition"));

setTimeout(() => {
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < 50_000; );
  report("busy");
}, 4 * unit);

execFile("sleep", [`${(5 * unit) / 1000}`], () => report("child"));

let turns = 0;
setInterval(() => {
  if (++turns === 3) {
    report("interval");
    process.exit();
  }
}, 2 * unit);
