CREATE TABLE customers (name text PRIMARY KEY, password_hash text NOT NULL);
CREATE TABLE sessions (token uuid PRIMARY KEY DEFAULT gen_random_uuid(), customer text NOT NULL REFERENCES customers);
CREATE TABLE items (name text PRIMARY KEY, price integer NOT NULL, stock integer NOT NULL CHECK (stock >= 0));
CREATE TABLE orders (
  id bigserial PRIMARY KEY,
  customer text NOT NULL REFERENCES customers,
  item text NOT NULL REFERENCES items,
  amount integer NOT NULL,
  status text NOT NULL DEFAULT 'placed',
  placed_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE outbox (
  id bigserial PRIMARY KEY,
  event_id uuid NOT NULL DEFAULT gen_random_uuid(),
  order_id bigint NOT NULL,
  leased_until timestamptz NOT NULL DEFAULT '-infinity'
);

INSERT INTO customers VALUES ('buyer', encode(sha256('open sesame'), 'hex'));
INSERT INTO items VALUES ('book', 30, 10), ('piano', 5000, 10);
