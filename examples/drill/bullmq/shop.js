// A relay that adds a job for each row of an outbox, and a worker that writes an invoice for each job. Both have the
// library's default settings.

import { setTimeout as sleep } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import pg from "pg";

const connection = { host: process.env.REDIS_HOST, port: Number(process.env.REDIS_PORT) };
const database = new pg.Pool().on("error", console.error);

async function relay() {
  // By default a job has one attempt, so a single failed statement would end it.
  // More attempts need a backoff too, or a restart of the database uses them all up.
  const retries = { attempts: Number(process.env.ATTEMPTS), backoff: { type: "exponential", delay: 10_000 } };
  const defaultJobOptions = process.env.ATTEMPTS ? retries : {};
  const queue = new Queue("billing", { connection, defaultJobOptions }).on("error", console.error);
  for (;;) {
    for (const { note } of (await database.query("SELECT note FROM outbox")).rows) {
      await queue.add("bill", { note });
      await database.query("DELETE FROM outbox WHERE note = $1", [note]);
    }
    await sleep(1000);
  }
}

/** @param {import("bullmq").Job<{note: string}>} job */
async function bill(job) {
  await database.query("INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING", [job.data.note]);
}

if (process.argv[2] === "relay") {
  await relay();
} else {
  new Worker("billing", bill, { connection }).on("error", console.error);
}
