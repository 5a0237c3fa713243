"""Prints what psycopg, SQLAlchemy and pandas see on the server that libpq's variables name."""

import datetime
import decimal
import pathlib

import pandas
import psycopg
import sqlalchemy

QUERIES = pathlib.Path("queries.sql").read_text(encoding="utf-8").splitlines()
FILTERED = """select count(distinct user_id), sum(price), %s as n, %s as day from events
  where dt >= %s and ts < %s and price > %s and score < %s and paid = %s and country = any(%s) and user_id <> %s"""
VALUES = [
    7,
    datetime.date(1999, 12, 31),
    datetime.date(2026, 1, 15),
    datetime.datetime(2026, 3, 1, 12, 30),
    decimal.Decimal("10.005"),
    80.5,
    True,
    ["DE", "US"],
    2**53 + 1,
]

with psycopg.connect() as connection:
    for binary in (False, True):
        for sql in QUERIES:
            print(binary, sql, connection.execute(sql, binary=binary).fetchall())
        # It prepares a statement once it has run five times.
        for _ in range(7):
            print("parameters", connection.execute(FILTERED, VALUES, binary=binary).fetchall())
        with connection.cursor("daily", binary=binary) as cursor:
            cursor.execute("select dt, count(distinct user_id) from events where country = %s group by 1 order by 1", ["FR"])
            print("cursor", cursor.fetchmany(3), cursor.scroll(80), cursor.fetchall())
    try:
        with connection.transaction():
            connection.execute("select nothing from events")
    except psycopg.errors.UndefinedColumn as error:
        print("error at", error.diag.statement_position)
    print("after a savepoint", connection.execute("select count(*) from events").fetchone())
    connection.rollback()
    with connection.pipeline():
        cursors = [connection.execute("select count(*) from events where country = %s", [code]) for code in ("DE", "FR")]
    print("pipeline", [cursor.fetchone() for cursor in cursors])

for driver in ("psycopg", "psycopg2"):
    engine = sqlalchemy.create_engine(f"postgresql+{driver}://", pool_pre_ping=True)
    inspector = sqlalchemy.inspect(engine)
    print(driver, inspector.get_schema_names(), sorted(inspector.get_table_names()), inspector.get_view_names())
    print([(column["name"], str(column["type"])) for column in inspector.get_columns("events")])
    events = sqlalchemy.Table("events", sqlalchemy.MetaData(), autoload_with=engine)
    users = sqlalchemy.func.count(events.c.user_id.distinct()).label("users")
    since = events.c.dt >= datetime.date(2026, 2, 1)
    query = sqlalchemy.select(events.c.country, users).where(since, events.c.country.in_(["DE", "US"]))
    with engine.connect().execution_options(stream_results=True) as connection:
        print(connection.execute(query.group_by(events.c.country).order_by("country").limit(5)).all())
    for sql in QUERIES:
        frame = pandas.read_sql(sql, engine)
        print(frame.dtypes.to_dict(), frame.to_csv())
    print(pandas.read_sql_table("countries", engine).sort_values("code").to_csv(index=False))
