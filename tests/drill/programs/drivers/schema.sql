CREATE TABLE inbox (id text PRIMARY KEY, written_in xid8 DEFAULT pg_current_xact_id());
CREATE TABLE invoices (id text);
CREATE TABLE attempts (id text);
