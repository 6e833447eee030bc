CREATE TABLE points (customer text NOT NULL, points integer NOT NULL, idempotency_key text UNIQUE);
