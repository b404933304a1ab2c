PRAGMA journal_mode = WAL
PRAGMA user_version = 7
CREATE TABLE Kinds (v, s TEXT COLLATE NOCASE UNIQUE ON CONFLICT IGNORE, r TEXT COLLATE RTRIM)
CREATE INDEX mixed ON Kinds (v DESC, r)
CREATE UNIQUE INDEX lengths ON Kinds (length(s)) WHERE v > 0
INSERT INTO Kinds VALUES (NULL, 'a', 'x '), (-9223372036854775807, 'B', NULL), (1.5e300, 'Ёж', ''), ('text', '', 'y'), (x'41', NULL, 'z')
CREATE TABLE pairs (a INT, b TEXT, PRIMARY KEY (b, a)) WITHOUT ROWID
INSERT INTO pairs VALUES (1, 'z'), (2, 'a')
CREATE TABLE parent (id INTEGER PRIMARY KEY AUTOINCREMENT, old INT, n INT CHECK (n > 0), twice INT AS (n * 2) STORED)
CREATE TABLE child (parent INT REFERENCES parent ON DELETE CASCADE)
INSERT INTO parent (n) VALUES (1), (2), (3)
INSERT INTO child VALUES (1), (2)
ALTER TABLE parent DROP COLUMN old
ALTER TABLE parent ADD COLUMN added TEXT DEFAULT 'fill'
CREATE VIEW large AS SELECT id, n FROM parent WHERE n > 1

DELETE FROM parent WHERE id = 3
CREATE TABLE gone (id INT)
DROP TABLE gone

PRAGMA journal_mode
PRAGMA user_version
PRAGMA foreign_keys = ON
INSERT INTO Kinds (s) VALUES ('b')
SELECT rowid, typeof(v), v, s, r FROM Kinds ORDER BY v
SELECT * FROM pairs ORDER BY b
INSERT INTO parent (n) VALUES (0)
INSERT INTO parent (n) VALUES (4)
DELETE FROM parent WHERE id = 1
SELECT * FROM parent
SELECT * FROM child
SELECT * FROM large
SELECT sql FROM sqlite_master WHERE name = 'mixed'
PRAGMA integrity_check
