import decimal
import sys
import warnings

import sqlalchemy as sa
from sqlalchemy import orm


def same(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


def refused(code, action):
    try:
        action()
    except sa.exc.DBAPIError as e:
        return same(e.orig.pgcode, code)
    raise AssertionError(f"no error {code}")


warnings.filterwarnings("ignore", "Skipped unsupported reflection of expression-based index")
engine = sa.create_engine(f"postgresql+psycopg2://postgres@{sys.argv[1]}", future=True)

found = sa.inspect(engine)
same(found.get_schema_names(), ["audit", "information_schema", "public"])
same(sorted(found.get_table_names()), ["customer", "order"])
same(found.get_view_names(), ["big_order"])
same(sorted(found.get_sequence_names()), ["customer_id_seq", "order_id_seq", "ticket"])
columns = {c["name"]: c for c in found.get_columns("customer")}
same([c["type"].compile(engine.dialect) for c in columns.values()],
     ["INTEGER", "VARCHAR(80)", "TEXT", "CHAR(3)", "VARCHAR(10)", "mood", "TEXT[]", "JSONB", "BOOLEAN", "TIMESTAMP(3) WITH TIME ZONE"])
same((columns["id"]["autoincrement"], columns["email"]["comment"], columns["name"]["default"]), (True, "Where to write", "'anonymous'::text"))
same(columns["feeling"]["type"].enums, ["sad", "ok", "happy"])
columns = {c["name"]: c for c in found.get_columns("order")}
same((columns["id"]["identity"]["always"], columns["total"]["computed"]["persisted"]), (True, True))
same(found.get_pk_constraint("entry", "audit"), {"constrained_columns": ["order_id", "line"], "name": "entry_pkey"})
same([(k["referred_table"], k["options"]) for k in found.get_foreign_keys("order")], [("customer", {"ondelete": "CASCADE"})])
same([(i["name"], i["column_names"], i.get("column_sorting")) for i in found.get_indexes("order")],
     [("order_by_day", ["placed", "customer_id"], {"placed": ("desc",)}), ("order_noted", ["customer_id"], None)])
same(found.get_unique_constraints("customer"), [{"name": "customer_email_key", "column_names": ["email"]}])
same({c["name"]: c["sqltext"] for c in found.get_check_constraints("order")}["fair"], "price >= (0)::numeric")
same(found.get_table_comment("customer"), {"text": "Who buys"})

Base = orm.declarative_base()


class Account(Base):
    __tablename__ = "account"
    id = sa.Column(sa.Integer, primary_key=True)
    kind = sa.Column(sa.Enum("plain", "gold", name="kind"), index=True)
    balance = sa.Column(sa.Numeric(10, 2), nullable=False)


for _ in range(2):
    Base.metadata.create_all(engine)
with orm.Session(engine) as session:
    session.add_all([Account(kind="gold", balance=10), Account(kind="plain", balance=20)])
    session.commit()
    session.query(Account).filter_by(kind="gold").with_for_update(nowait=True).one().balance += decimal.Decimal("0.5")
    session.commit()
    same(session.query(sa.func.sum(Account.balance)).scalar(), decimal.Decimal("30.50"))

with engine.connect().execution_options(stream_results=True) as connection:
    same(sum(connection.execute(sa.text("SELECT generate_series(1, 100)")).scalars()), 5050)

serializable = engine.execution_options(isolation_level="SERIALIZABLE")
with serializable.connect() as first, serializable.connect() as second:
    same(first.get_isolation_level(), "SERIALIZABLE")
    for connection in first, second:
        connection.execute(sa.text("SELECT sum(balance) FROM account"))
    for number, connection in enumerate([first, second], 1):
        connection.execute(sa.text("UPDATE account SET balance = 0 WHERE id = :id"), {"id": number})
    first.commit()
    refused("40001", second.commit)
with engine.connect().execution_options(postgresql_readonly=True) as connection:
    refused("25006", lambda: connection.execute(sa.text("DELETE FROM account")))

Base.metadata.drop_all(engine)
same(sa.inspect(engine).has_table("account"), False)
print("done")
