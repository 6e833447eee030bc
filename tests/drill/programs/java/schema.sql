CREATE TABLE outbox (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  position bigserial,
  body bytea NOT NULL,
  sent boolean NOT NULL DEFAULT false
);
