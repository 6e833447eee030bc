CREATE TABLE deposits (id serial PRIMARY KEY, key uuid UNIQUE, amount integer NOT NULL);
