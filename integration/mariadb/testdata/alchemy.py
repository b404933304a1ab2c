import sys
from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy import orm

url = f"mysql+pymysql://root@{sys.argv[1]}:{sys.argv[2]}/shop"
engine = sa.create_engine(url, future=True, pool_pre_ping=True)

inspector = sa.inspect(engine)
assert inspector.get_table_names() == ["customer", "every_type", "purchase"]
assert inspector.get_view_names() == ["bulk", "contact", "spending"]
assert [c["name"] for c in inspector.get_columns("spending")] == ["email", "spent"]
assert inspector.get_table_comment("customer")["text"] == "who buys"
assert {i["name"] for i in inspector.get_indexes("customer")} == {"email", "by_name"}
assert [c["name"] for c in inspector.get_check_constraints("purchase")] == ["positive"]
[key] = inspector.get_foreign_keys("purchase")
assert (key["referred_table"], key["options"]) == ("customer", {"ondelete": "CASCADE"}), key
assert not inspector.has_table("missing")

metadata = sa.MetaData()
metadata.reflect(engine, only=["customer", "purchase"])
purchase = metadata.tables["purchase"]
assert purchase.c.total.computed.persisted and purchase.c.price.type.scale == 2

for level in ["READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]:
    with engine.connect().execution_options(isolation_level=level) as connection:
        assert connection.get_isolation_level() == level
with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
    connection.execute(purchase.insert(), [{"customer_id": 7, "price": 2}, {"customer_id": 7, "price": 3}])
with engine.connect() as connection:
    assert connection.get_isolation_level() == "REPEATABLE READ"
    assert connection.scalar(sa.select(sa.func.sum(purchase.c.total)).where(purchase.c.customer_id == 7)) == Decimal("5.50")


class Note(orm.declarative_base(metadata=metadata)):
    __tablename__ = "note"
    id = sa.Column(sa.Integer, primary_key=True)
    done = sa.Column(sa.Boolean, server_default=sa.false())
    body = sa.Column(sa.JSON)


metadata.create_all(engine)
with orm.Session(engine) as session:
    session.add(Note(body={"to": "Zoë"}))
    nested = session.begin_nested()
    session.add(Note())
    session.flush()
    nested.rollback()
    session.commit()
    note = session.query(Note).filter(Note.body["to"].as_string() == "Zoë").with_for_update().one()
    assert (note.id, note.done, session.query(Note).count()) == (1, False, 1)
metadata.drop_all(engine)
print("ok")
