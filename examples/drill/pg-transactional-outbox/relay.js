import { connect } from "amqplib";
import { initializePollingMessageListener } from "pg-transactional-outbox";
import { brokerUrl, listenerConfig, logger } from "./config.js";

/** @type {Promise<import("amqplib").ConfirmChannel> | undefined} */
let opened;

/** @returns {Promise<import("amqplib").ConfirmChannel>} */
async function open() {
  const broker = await connect(brokerUrl);
  broker.on("error", (error) => logger.error(error));
  const channel = await broker.createConfirmChannel();
  await channel.assertQueue("billing");
  return channel;
}

/**
 * Throws if the broker has not confirmed the message, and then connects anew for the next try.
 * @param {import("pg-transactional-outbox").TransactionalMessage} message
 */
async function handle(message) {
  try {
    const channel = await (opened ??= open());
    await new Promise((resolve, reject) => {
      const body = Buffer.from(JSON.stringify(message));
      channel.sendToQueue("billing", body, { persistent: true }, (error) => (error ? reject(error) : resolve(null)));
    });
  } catch (error) {
    opened = undefined;
    throw error;
  }
}

initializePollingMessageListener(listenerConfig("outbox"), { handle }, logger);
