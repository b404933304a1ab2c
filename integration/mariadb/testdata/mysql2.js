const assert = require('node:assert/strict');
const mysql = require('mysql2/promise');

async function main([host, port]) {
  const pool = mysql.createPool({ host, port, user: 'root', database: 'shop', multipleStatements: true, supportBigNumbers: true, dateStrings: true });
  const [[text]] = await pool.query('SELECT * FROM every_type WHERE id = ?', [2]);
  const [[binary]] = await pool.execute('SELECT * FROM every_type WHERE id = ?', [2]);
  for (const row of [text, binary]) {
    assert.equal(row.huge, '18446744073709551615');
    assert.equal(row.western, 'café');
    assert.equal(row.size, "it's big");
    assert.equal(row.moment, '9999-12-31 23:59:59.999999');
    assert.deepEqual(row.bits, Buffer.from([3, 255]));
    assert.deepEqual(row.lump, Buffer.from([255, 254]));
  }

  const [inserted] = await pool.query('INSERT INTO customer (email) VALUES ?', [[['c'], ['d']]]);
  assert.deepEqual([inserted.insertId, inserted.affectedRows], [8, 2]);
  const [updated] = await pool.execute('UPDATE purchase SET quantity = ? WHERE customer_id = ?', [3, 1]);
  assert.deepEqual([updated.affectedRows, updated.changedRows], [2, 1]);
  assert.deepEqual((await pool.execute('SELECT id FROM customer ORDER BY id LIMIT ?', [1]))[0], [{ id: 1 }]);
  assert.deepEqual((await pool.query('SELECT 1 a; SELECT 2 b'))[0], [[{ a: 1 }], [{ b: 2 }]]);
  await assert.rejects(pool.execute('INSERT INTO customer (email) VALUES (?)', ['c']), { code: 'ER_DUP_ENTRY' });

  const connection = await pool.getConnection();
  await connection.beginTransaction();
  await connection.query('DELETE FROM customer');
  await connection.changeUser({ user: 'root' }); // rolls back
  assert.deepEqual((await connection.query('SELECT COUNT(*) n FROM purchase'))[0], [{ n: 3 }]);
  await pool.end();
  console.log('ok');
}

main(process.argv.slice(2));
