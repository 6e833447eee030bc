CREATE TABLE accounts (id text PRIMARY KEY, balance integer NOT NULL);
CREATE TABLE payments (event_id uuid PRIMARY KEY, order_id bigint NOT NULL, status text NOT NULL);

INSERT INTO accounts VALUES ('buyer', 1000), ('shop', 0);
