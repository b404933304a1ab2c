CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE SCHEMA audit;
CREATE SEQUENCE ticket START 100 INCREMENT 5;
CREATE TABLE customer (
  id serial PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  name text NOT NULL DEFAULT 'anonymous',
  code char(3) DEFAULT 'abc',
  state varchar(10) DEFAULT 'new' CHECK (state IN ('new', 'old')),
  feeling mood DEFAULT 'ok',
  tags text[] DEFAULT '{}',
  profile jsonb,
  active boolean NOT NULL DEFAULT true,
  joined timestamptz(3) NOT NULL DEFAULT now()
);
CREATE TABLE "order" (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES customer ON DELETE CASCADE,
  token uuid DEFAULT gen_random_uuid(),
  quantity smallint NOT NULL DEFAULT 1 CHECK (quantity > 0 AND quantity <= 100),
  price numeric(10,2) DEFAULT 0 CONSTRAINT fair CHECK (price >= 0),
  total numeric GENERATED ALWAYS AS (price * quantity) STORED,
  placed date DEFAULT CURRENT_DATE,
  note text CHECK (note <> '')
);
CREATE INDEX order_by_day ON "order" (placed DESC, customer_id);
CREATE UNIQUE INDEX customer_lower ON customer (lower(email));
CREATE INDEX order_noted ON "order" (customer_id) WHERE note IS NOT NULL;
CREATE TABLE audit.entry (
  order_id bigint, line integer, body bytea, weight double precision DEFAULT -1.5,
  PRIMARY KEY (order_id, line),
  FOREIGN KEY (order_id) REFERENCES "order" DEFERRABLE INITIALLY DEFERRED
);
CREATE VIEW big_order AS SELECT id, total FROM "order" WHERE total > 100;
COMMENT ON TABLE customer IS 'Who buys';
COMMENT ON COLUMN customer.email IS 'Where to write';
INSERT INTO customer (email, tags, profile, joined) VALUES ('a@example.com', '{x,"y z"}', '{"a": [1]}', '2020-01-02 03:04:05Z');
INSERT INTO "order" (customer_id, token, quantity, price, placed, note) VALUES (1, NULL, 20, 9.5, '2020-02-03', E'two\nlines');
INSERT INTO audit.entry VALUES (1, 1, '\x00ff');
