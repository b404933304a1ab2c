CREATE TYPE mood AS ENUM ('sad', 'happy')
CREATE TABLE kinds (id int PRIMARY KEY, big bigint, d numeric, f float8, g real, ok boolean, s text UNIQUE, c char(3), b bytea, day date, at timestamp, zoned timestamptz, clock time, span interval, uu uuid, j json, jb jsonb, ints int[], words text[], m mood)
CREATE INDEX ON kinds (big, d DESC, f, g, ok, c, b, day, at, zoned, clock, span, uu, jb, ints, words, m)
CREATE UNIQUE INDEX lowered ON kinds (lower(s)) WHERE ok
INSERT INTO kinds VALUES (-1, 9223372036854775807, -12345678901234567890123.50, 1.5e300, 0.25, true, 'Ёж A', 'ab', '\x41', '2024-02-29', '2024-02-29 23:59:59.000001', '2030-01-01 00:00:00+02', '12:30:01.5', '1 mon 2 days 03:00', '123e4567-e89b-12d3-a456-426614174000', '{"b": 1,  "a": 2}', '{"a": [1, null]}', '{1,NULL,3}', '{x,"y z"}', 'happy')
INSERT INTO kinds (id, d, f, s) VALUES (2, 'NaN', '-Infinity', '')
CREATE SCHEMA shop
CREATE TABLE shop.parent (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, old int, n int CHECK (n > 0), twice int GENERATED ALWAYS AS (n * 2) STORED)
CREATE TABLE child (id serial, parent int REFERENCES shop.parent ON DELETE CASCADE DEFERRABLE)
INSERT INTO shop.parent (n) VALUES (1), (2), (3)
INSERT INTO child (parent) VALUES (1), (2)
ALTER TABLE shop.parent DROP COLUMN old, ADD COLUMN added text DEFAULT 'fill'
COMMENT ON TABLE child IS 'kept'
CREATE VIEW large AS SELECT id, n FROM shop.parent WHERE n > 1
CREATE SEQUENCE down INCREMENT -5 START -10
CREATE USER ann PASSWORD 'fixture'

DELETE FROM shop.parent WHERE id = 3
CREATE TABLE gone (id int)
DROP TABLE gone
SELECT nextval('down')

SELECT id, big, d, f, g, ok::text, s, c, b::text, day::text, at::text, zoned::text, clock::text, span::text, uu::text, j::text, jb::text, ints::text, words::text, m::text FROM kinds ORDER BY id
SELECT id FROM kinds WHERE m > 'sad' AND ints[3] = 3 AND jb -> 'a' ->> 0 = '1'
INSERT INTO kinds (id, ok, s) VALUES (3, true, 'Ёж a')
INSERT INTO shop.parent (n) VALUES (0)
INSERT INTO shop.parent (n) VALUES (4)
DELETE FROM shop.parent WHERE id = 1
INSERT INTO child (parent) VALUES (2)
SELECT * FROM shop.parent ORDER BY id
SELECT * FROM child ORDER BY id
SELECT * FROM large ORDER BY id
SELECT nextval('down'), obj_description('child'::regclass, 'pg_class')
SELECT rolname FROM pg_roles WHERE rolname = 'ann'
