#!/bin/sh
# Writes this folder's tables from a MariaDB 10.11 server; the arguments go to its client.
# Each line is a code point and its weights, in hexadecimal. The two Unicode tables are the primary
# weights of DUCET 4.0.0 and 5.2.0, without those that follow from the code point alone.
# Stored keys depend on the tables: a changed weight is a new data format.
set -eu
cd "$(dirname "$0")"
ask() { mariadb --default-character-set=utf8mb4 -N -D mysql "$@"; }

for table in unicode_ci:65535 unicode_520_ci:1114111; do
	ask "$@" -e "SELECT HEX(seq), w FROM (SELECT seq,
		HEX(WEIGHT_STRING(CONVERT(CHAR(seq USING utf32) USING utf8mb4) COLLATE utf8mb4_${table%:*})) w
		FROM seq_0_to_${table#*:} WHERE seq NOT BETWEEN 55296 AND 57343) t
		WHERE w <> HEX((CASE WHEN seq BETWEEN 19968 AND 40869 THEN 64320 WHEN seq BETWEEN 13312 AND 19893 THEN 64384
			ELSE 64448 END + (seq >> 15)) << 16 | seq & 32767 | 32768)" | gzip -9n >"${table%:*}.gz"
done
for table in latin1_bin latin1_swedish_ci latin1_general_ci latin1_general_cs; do
	ask "$@" -e "SELECT HEX(CONVERT(CHAR(seq USING latin1) USING utf32)),
		LPAD(HEX(WEIGHT_STRING(CHAR(seq USING latin1) COLLATE $table)), 4, '0') FROM seq_0_to_255" | gzip -9n >"$table.gz"
done
