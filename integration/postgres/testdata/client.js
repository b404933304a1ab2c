const assert = require("node:assert/strict");
const { Pool } = require("pg");

async function main() {
  const pool = new Pool({ connectionString: `postgresql://postgres@${process.argv[2]}` });
  const joined = new Date("2021-03-04T05:06:07.089Z");
  const inserted = await pool.query(
    "INSERT INTO customer (email, tags, profile, joined, active, feeling) VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
    ["b@example.com", ["a,b", null], { k: [1, "é"] }, joined, false, "happy"]);
  assert.deepEqual(inserted.rows, [{
    id: 2, email: "b@example.com", name: "anonymous", code: "abc", state: "new", feeling: "happy",
    tags: ["a,b", null], profile: { k: [1, "é"] }, active: false, joined,
  }]);
  for (const ids of [[1, 2, 3], [2]]) {
    const { rows } = await pool.query({ name: "some", text: "SELECT count(*)::int AS n FROM customer WHERE id = ANY($1)", values: [ids] });
    assert.equal(rows[0].n, Math.min(ids.length, 2));
  }
  assert.deepEqual((await pool.query("SELECT body FROM audit.entry WHERE body = $1", [Buffer.from([0, 255])])).rows, [{ body: Buffer.from([0, 255]) }]);
  assert.deepEqual((await pool.query("SELECT 1; UPDATE customer SET name = 'x'")).map((r) => [r.command, r.rowCount]), [["SELECT", 1], ["UPDATE", 2]]);
  await assert.rejects(pool.query("INSERT INTO customer (email) VALUES ($1)", ["b@example.com"]), { code: "23505", constraint: "customer_email_key" });

  const [first, second] = [await pool.connect(), await pool.connect()];
  await first.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM customer");
  await second.query("UPDATE customer SET name = 'second' WHERE id = 1");
  await assert.rejects(first.query("UPDATE customer SET name = 'first' WHERE id = 1"), { code: "40001" });
  await first.query("ROLLBACK");
  first.release();
  second.release();
  await pool.end();
  console.log("done");
}

main();
