"""Answers each request on standard input with the rows that DuckDB or pyiceberg finds."""

import json
import sys

import duckdb
from pyiceberg.table import StaticTable


def parquet(path):
    return duckdb.execute("SELECT id, data FROM read_parquet(?)", [path]).fetchall()


def iceberg(location, properties):
    rows = StaticTable.from_metadata(location, properties).scan().to_arrow().to_pylist()
    return [(row["id"], row["data"]) for row in rows]


for line in sys.stdin:
    reader, *arguments = json.loads(line)
    try:
        rows = {"parquet": parquet, "iceberg": iceberg}[reader](*arguments)
        answer = {"rows": [{"id": row_id, "text": json.loads(data).get("text")} for row_id, data in rows]}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
