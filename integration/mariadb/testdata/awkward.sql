-- Names and values that need quoting, a cycle of foreign keys, and views that sort before their sources.
CREATE TABLE `it's ``odd`` \q */` (
  id INT AUTO_INCREMENT PRIMARY KEY, `a\;b` TEXT COMMENT 'two\nlines, it''s */', latin VARCHAR(9) CHARACTER SET latin1,
  bytes VARBINARY(9), bits BIT(64), y YEAR, e ENUM('2', '1'), d DATE, f DOUBLE, z INT(5) ZEROFILL, t TIME(2)
);
SET STATEMENT sql_mode = 'NO_AUTO_VALUE_ON_ZERO' FOR INSERT INTO `it's ``odd`` \q */` VALUES
  (0, '\0\Z\r\n\\q\nDELIMITER x\n'' */ 😀', 'é€', X'00275CFF', 18446744073709551615, 0, '1', '0000-00-00', -1.7976931348623157e308, 7, '-838:59:59'),
  (5, '', '', '', 0, 2155, '2', '2020-02-29', 5e-324, NULL, '00:00:00.01'),
  (9, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
DELETE FROM `it's ``odd`` \q */` WHERE id = 9;
CREATE TABLE hen (id INT PRIMARY KEY, egg INT);
CREATE TABLE egg (id INT PRIMARY KEY, hen INT, FOREIGN KEY (hen) REFERENCES hen (id));
ALTER TABLE hen ADD FOREIGN KEY (egg) REFERENCES egg (id);
INSERT INTO hen VALUES (1, NULL);
INSERT INTO egg VALUES (2, 1);
UPDATE hen SET egg = 2;
CREATE VIEW z_eggs AS SELECT id FROM egg;
CREATE VIEW a_count AS SELECT count(*) AS n FROM z_eggs;
