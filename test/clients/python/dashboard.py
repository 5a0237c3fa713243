"""Drives Superset's own API, as its pages do, and prints what it sees on each server whose port is given."""

import json
import os
import sys
import urllib.parse

from superset.app import create_app

app = create_app()
app.config["WTF_CSRF_ENABLED"] = False
client = app.test_client()
headers = {}


def call(path, body=None):
    response = client.open(f"/api/v1/{path}", method="GET" if body is None else "POST", json=body, headers=headers)
    assert response.status_code < 300, f"{path}: {response.text}"
    return response.json


def explore(port):
    uri = f"postgresql://postgres:{urllib.parse.quote(os.environ['PGPASSWORD'])}@127.0.0.1:{port}/postgres"
    call("database/test_connection/", {"sqlalchemy_uri": uri})
    database = call("database/", {"database_name": port, "sqlalchemy_uri": uri, "expose_in_sqllab": True})["id"]
    dataset = call("dataset/", {"database": database, "schema": "public", "table_name": "events"})["id"]
    metadata = call(f"database/{database}/table_metadata/?name=events&schema=public")

    def chart(time):
        month = {"timeGrain": "P1M", "columnType": "BASE_AXIS", "sqlExpression": time, "label": time, "expressionType": "SQL"}
        users = {"expressionType": "SIMPLE", "aggregate": "COUNT_DISTINCT", "column": {"column_name": "user_id"}, "label": "users"}
        filters = [
            {"col": time, "op": "TEMPORAL_RANGE", "val": "2026-01-10 : 2026-03-20"},
            {"col": "country", "op": "IN", "val": ["DE", "FR"]},
        ]
        query = {"columns": [month], "metrics": [users], "filters": filters, "orderby": [[users, False]], "row_limit": 100}
        return call("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query]})["result"][0]["data"]

    def sql_lab(sql):
        return call("sqllab/execute/", {"database_id": database, "schema": "public", "sql": sql, "queryLimit": 1000})["data"]

    preview = sql_lab(metadata["selectStar"])
    seen = {
        "schemas": sorted(call(f"database/{database}/schemas/")["result"]),
        "tables": [table["value"] for table in call(f"database/{database}/tables/?q=(schema_name:public)")["result"]],
        "columns": [(column["column_name"], column["type"]) for column in call(f"dataset/{dataset}")["result"]["columns"]],
        "charts": [chart("ts"), chart("dt")],
        "values": sorted(call(f"datasource/table/{dataset}/column/country/values/")["result"]),
        "sqlLab": sql_lab("select country, count(distinct user_id) as users from events group by 1 order by 1"),
        "preview": {"rows": len(preview), "columns": list(preview[0])},
    }
    # Superset's SQLite allows one dataset of each name.
    client.delete(f"/api/v1/dataset/{dataset}", headers=headers)
    return seen


token = call("security/login", {"username": "admin", "password": "admin", "provider": "db"})["access_token"]
headers["Authorization"] = f"Bearer {token}"
print(json.dumps([explore(port) for port in sys.argv[1:]]))
