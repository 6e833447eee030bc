// Writes one invoice for each job, with the library's default settings. VERSION chooses the release.

/** @type {typeof import("graphile-worker-0.16.2")} */
const { run, runMigrations } = await import(`graphile-worker-${process.env.VERSION ?? "0.16.0"}`);

/** @type {import("graphile-worker-0.16.2").Task} */
async function bill(payload, helpers) {
  const order = /** @type {{note: string}} */ (payload);
  await helpers.query("INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING", [order.note]);
}

if (process.argv[2] === "migrate") {
  await runMigrations({});
} else {
  await run({ taskList: { bill } });
}
