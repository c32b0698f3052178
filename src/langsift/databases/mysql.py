"""MySQL and MariaDB, through PyMySQL."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import FIELD_TYPE, FLAG
from pymysql.cursors import SSCursor
from pymysql.optionfile import Parser

from langsift.databases import base
from langsift.databases.base import Access, Fault, Query, Relation, Table
from langsift.databases.columns import MAX_DIGITS, TEXT, Column, decimal
from langsift.databases.mysql_rows import TableReader
from langsift.databases.registry import url_of
from langsift.databases.rows import (
    Batches,
    as_csv,
    fetched_batches,
    regrouped,
    tuples,
    without_zones,
)
from langsift.errors import InputError, LangsiftError, PassingError

_INTEGERS = {
    FIELD_TYPE.TINY: ("tinyint", 8),
    FIELD_TYPE.SHORT: ("smallint", 16),
    FIELD_TYPE.YEAR: ("smallint", 16),
    FIELD_TYPE.INT24: ("mediumint", 32),
    FIELD_TYPE.LONG: ("int", 32),
    FIELD_TYPE.LONGLONG: ("bigint", 64),
}
_ARROW_TYPES = {
    FIELD_TYPE.FLOAT: pa.float64(),
    FIELD_TYPE.DOUBLE: pa.float64(),
    FIELD_TYPE.DATE: pa.date32(),
    FIELD_TYPE.DATETIME: pa.timestamp("us"),
    FIELD_TYPE.TIMESTAMP: pa.timestamp("us"),
}
_STRINGS = (FIELD_TYPE.STRING, FIELD_TYPE.VAR_STRING, FIELD_TYPE.VARCHAR)
_BLOBS = (FIELD_TYPE.TINY_BLOB, FIELD_TYPE.MEDIUM_BLOB, FIELD_TYPE.LONG_BLOB, FIELD_TYPE.BLOB, FIELD_TYPE.BIT)
_BINARY_CHARSET = 63
_KEY_CHARACTERS = 768  # InnoDB's 3,072 bytes per index, at four a character
_USUAL_KEY_LENGTH = 255
_A_WEEK = 7 * 24 * 3600

_PARAMETERS: dict[str, Any] = {
    **dict.fromkeys(("user", "password", "unix_socket", "read_default_file", "read_default_group"), str),
    **dict.fromkeys(("ssl_ca", "ssl_cert", "ssl_key", "ssl_key_password", "charset"), str),
    **dict.fromkeys(("connect_timeout", "read_timeout", "write_timeout"), int),
    **dict.fromkeys(
        ("ssl_disabled", "ssl_verify_cert", "ssl_verify_identity", "local_infile"),
        lambda word: word.lower() in ("1", "true", "yes", "on"),
    ),
}

# The server's words for these errors name tables, columns and users, never values.
_QUOTABLE: dict[int, type[LangsiftError]] = {
    **dict.fromkeys((1044, 1046, 1049, 1052, 1054, 1060, 1071, 1130, 1142, 1143, 1146, 1227), InputError),
    **dict.fromkeys((1305, 1356, 1364, 1370, 1698, 1833, 2026, 2059, 2061, 3159), InputError),
    **dict.fromkeys((1040, 1203, 1213, 1226, 1969, 3024), PassingError),
    **dict.fromkeys((1451, 1452), LangsiftError),
}
_FAULTS: dict[int, Fault] = {
    1045: (InputError, "the user or password is wrong. It may come from the URL, MYSQL_PWD or ~/.my.cnf."),
    1062: base.DUPLICATE,
    1064: base.BAD_SQL,
    1205: base.BLOCKED,
    2003: base.NO_ANSWER,
    **dict.fromkeys(
        (0, 1053, 1152, 1158, 1159, 1160, 1161, 1317, 1927, 2006, 2013, 2014, 4031), base.DROPPED
    ),
    **dict.fromkeys((3, 1021, 1114), base.DISK_FULL),
    **dict.fromkeys((1290, 1792), base.READ_ONLY),
    **dict.fromkeys((1264, 1265, 1292, 1366, 1406, 1411), base.BAD_VALUE),
}


class MySQL(base.Database):
    family = "mysql"
    quote_mark = "`"
    table_suffix = " engine = InnoDB default charset = utf8mb4"
    transactional_ddl = False
    streams_arrow = True

    @cached_property
    def _is_mariadb(self) -> bool:
        return "mariadb" in self.connection.get_server_info().lower()

    @cached_property
    def types(self) -> dict[str, str]:  # type: ignore[override]
        types = {name: name for name in ("smallint", "integer", "bigint", "double", "date", "text")}
        types |= {"timestamp": "datetime(6)", "timestamptz": "datetime(6)", "binary": "varbinary({length})"}
        types |= {"decimal": "decimal({precision}, {scale})", "varchar": "varchar({length})"}
        return types

    @cached_property
    def _settings(self) -> dict[str, Any]:
        url = url_of(self._address)
        settings: dict[str, Any] = {"connect_timeout": base.CONNECT_SECONDS, "local_infile": True}
        settings |= url.translate_connect_args(username="user")
        for name, values in url.normalized_query.items():
            if name not in _PARAMETERS:  # not named, as it may be the tail of a password
                raise InputError(f"{self.name} may have only these parameters: {', '.join(_PARAMETERS)}.")
            settings[name] = _PARAMETERS[name](values[-1])
        usual = Path("~/.my.cnf").expanduser()
        if usual.is_file():
            settings.setdefault("read_default_file", str(usual))
        in_file = Parser()
        in_file.read(Path(settings.get("read_default_file", usual)).expanduser())
        group = settings.get("read_default_group", "client")
        filed = in_file.get(group, "password") if in_file.has_option(group, "password") else ""
        # As bytes, since PyMySQL would encode text as Latin-1.
        settings["password"] = (settings.get("password") or os.environ.get("MYSQL_PWD") or filed).encode()
        # With local_infile a server may ask for any file, so only a connection that loads labels has it.
        settings["local_infile"] &= self.access is Access.WRITE
        return settings | {"charset": "utf8mb4", "autocommit": True, "program_name": "langsift"}

    def _connect(self) -> Any:
        connection = self._connection = pymysql.connect(**self._settings)
        # The server must wait for us while a batch is being labelled.
        self.execute(f"set net_write_timeout = {_A_WEEK}, wait_timeout = {_A_WEEK}")
        if self.access is Access.WRITE:
            self.execute("set sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', sql_safe_updates = 0")
            self.execute(f"set lock_wait_timeout = {base.BLOCKED_SECONDS}")
        else:
            self.execute("set session transaction read only")
        return connection

    def identity(self) -> str:
        ((database,),) = self.execute("select database()")
        return base.server_identity(self.family, self.connection.host, self.connection.port, database)

    def _diagnose(self, error: Exception) -> Fault | None:
        if not isinstance(error, pymysql.Error):
            return None
        if not error.args or not isinstance(code := error.args[0], int):
            return base.DROPPED
        words = base.first_line(error.args[-1])
        if "No space left" in words:
            return base.DISK_FULL
        if code in _QUOTABLE:
            return _QUOTABLE[code], words if self._connection else self._quoted(words)
        return _FAULTS.get(code, (LangsiftError, f"the server gave error {code}."))

    def tables(self, schema: str | None) -> list[Table]:
        ((default,),) = self.execute("select database()")
        if not (schema or default):
            raise InputError(f"{self.name} names no database. End it with /DATABASE.")
        rows = self.execute(
            """select t.table_name, t.engine, e.transactions from information_schema.tables as t
            left join information_schema.engines as e on e.engine = t.engine where t.table_schema = %s""",
            [schema or default],
        )
        return [
            Table(
                None if schema == default else schema,
                name,
                "" if safe == "YES" else f"a {engine} table, without transactions" if engine else "a view",
            )
            for name, engine, safe in rows
        ]

    def describe(self, relation: Relation) -> list[Column]:
        nothing = f"select * from {self.sql_for(relation)} limit 0"
        cursor = self.connection.cursor()
        cursor.execute(nothing)
        fields = cursor._result.fields  # `description` tells neither bytes from text nor signed from unsigned
        collations = ", ".join(f"collation(nothing.{self.quote(field.name)})" for field in fields)
        (found,) = self.execute(
            f"select {collations} from (select 1) as one left join ({nothing}) as nothing on true"
        )
        columns = [_column(field, collation) for field, collation in zip(fields, found, strict=True)]
        if isinstance(relation, Table):  # on the wire, MariaDB's uuid is text
            shown = self.execute(f"show columns from {self.sql_for(relation)}")
            uuids = [name for name, type, *_ in shown if type == "uuid"]
            columns = [Column(c.name, kind="uuid", native="uuid") if c.name in uuids else c for c in columns]
        return [replace(column, family=self.family) for column in columns]

    def stream(self, relation: Relation, columns: list[Column], batch_rows: int) -> Batches:
        names = [column.name for column in columns]
        cursor = self.connection.cursor(SSCursor)
        if isinstance(relation, Query):  # as it stands, since MariaDB drops the ORDER BY of a subquery
            cursor.execute(relation.text)
            given = [name for name, *_ in cursor.description]
            batches = fetched_batches(cursor.fetchmany, columns, batch_rows, list(map(given.index, names)))
        elif all(pa.types.is_integer(c.type) or c.type in (TEXT, pa.float64()) for c in columns):
            reader = TableReader(cursor, self.sql_for(relation), list(map(self.quote, names)), columns)
            key = self._integer_key(relation)
            batches = regrouped(reader.by_ranges(key) if key else reader.by_rows(), batch_rows)
        else:
            cursor.execute(f"select {self.quote_all(names)} from {self.sql_for(relation)}")
            batches = fetched_batches(cursor.fetchmany, columns, batch_rows)
        try:
            yield from batches
        except BaseException:
            if cursor._result:
                cursor._result.unbuffered_active = False  # else PyMySQL would read the remaining rows
            self.close()
            raise

    def _integer_key(self, table: Table) -> str | None:
        """Quoted, if the table has one and can keep a snapshot."""
        key = [] if table.unfit else self.primary_key(table)
        found = [column for column in self.describe(table) if [column.name] == key]
        return self.quote(key[0]) if found and pa.types.is_integer(found[0].type) else None

    def _about(self, table: Table, view: str, values: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.execute(
            f"select {values} from information_schema.{view} "
            f"where table_schema = coalesce(%s, database()) and table_name = %s {rest}",
            [table.schema, table.name],
        )

    def estimate_rows(self, table: Table) -> int | None:
        return next((rows for (rows,) in self._about(table, "tables", "table_rows") if rows), None)

    def primary_key(self, table: Table) -> list[str]:
        rows = self._about(
            table, "statistics", "column_name", "and index_name = 'PRIMARY' order by seq_in_index"
        )
        return [name for (name,) in rows]

    def stored_key(self, column: Column, longest: int, parts: int) -> Column:
        """Text and bytes need a length to be a key, and text a collation that tells all values apart."""
        collation = column.native.partition(" collate ")[2] if column.family == self.family else ""
        if column.kind == "uuid" and self._has_uuid():
            return replace(column, native="uuid", family=self.family)
        plain = self.stored(replace(column, native="") if collation or column.kind == "uuid" else column)
        if not plain.is_text and not pa.types.is_binary(plain.type):
            return plain
        most = _KEY_CHARACTERS // parts - (8 if parts > 1 else 0)
        length = plain.length if plain.length and longest <= plain.length <= most else 0
        length = length or max(longest, min(most, _USUAL_KEY_LENGTH))
        if not plain.is_text:
            return (
                plain
                if column.native and length == plain.length
                else self.stored(replace(plain, length=length, native=""))
            )
        # The source's own collation lets a join to it use the index.
        spellings = [collation, collation.partition("_")[2]]  # MariaDB lists its newer ones without a charset
        if not self.execute(
            "select 1 from information_schema.collations where collation_name in %s", [spellings]
        ):
            collation = "utf8mb4_nopad_bin" if self._is_mariadb else "utf8mb4_0900_bin"
        type = "char" if column.native.startswith("char(") and length <= _USUAL_KEY_LENGTH else "varchar"
        native = f"{type}({length}) collate {collation}"
        return replace(plain, length=length, native=native, folds=collation.endswith("_ci"))

    def _has_uuid(self) -> bool:
        ((version,),) = self.execute("select version()")
        return self._is_mariadb and tuple(map(int, version.split(".")[:2])) >= (10, 7)

    def definition(self, column: Column) -> str:
        return f"{super().definition(column)} comment {base.literal(column.comment)}"

    def creation(self, table: Table, columns: list[Column], key: Sequence[str], comment: str) -> list[str]:
        return [f"{super().creation(table, columns, key, comment)[0]} comment {base.literal(comment)}"]

    def comments(self, table: Table, columns: list[Column], comment: str = "") -> list[str]:
        return []

    def retype_key(self, table: Table, column: Column) -> None:
        self.execute(f"alter table {self.sql_for(table)} modify {self.definition(column)}")

    def lock(self, table: Table) -> bool:
        schema = table.schema or self.execute("select database()")[0][0]
        digest = hashlib.sha256(f"{schema}.{table.name}".lower().encode()).hexdigest()[:32]
        return bool(
            self.execute("select get_lock(%s, %s)", [f"langsift {digest}", base.LOCK_WAIT_SECONDS])[0][0]
        )

    def insert(self, table: Table, rows: pa.RecordBatchReader) -> None:
        may_load = self._settings["local_infile"] and self.execute("select @@local_infile")[0][0]
        for batch in map(without_zones, rows):
            if may_load and self.scratch:
                self._load(table, batch, self.scratch / "rows.csv")
                continue
            # PyMySQL joins these into statements of a megabyte each.
            target = f"{self.sql_for(table)} ({self.quote_all(batch.schema.names)})".replace("%", "%%")
            marks = ", ".join(["%s"] * batch.num_columns)
            for some in tuples(batch):
                self.connection.cursor().executemany(f"insert into {target} values ({marks})", some)

    def _load(self, table: Table, batch: pa.RecordBatch, file: Path) -> None:
        file.write_bytes(as_csv(batch))
        targets, conversions = [], []
        for position, (name, values) in enumerate(
            zip(map(self.quote, batch.schema.names), batch.columns, strict=True)
        ):
            if pa.types.is_binary(values.type):
                conversions.append(f"{name} = unhex(@v{position})")
            elif values.null_count:
                conversions.append(f"{name} = nullif(@v{position}, '')")
            targets.append(f"@v{position}" if pa.types.is_binary(values.type) or values.null_count else name)
        self.execute(
            f"load data local infile {self.connection.escape(str(file))} into table {self.sql_for(table)} "
            f"character set utf8mb4 fields terminated by ',' optionally enclosed by '\"' escaped by '' "
            f"({', '.join(targets)}){' set ' if conversions else ''}{', '.join(conversions)}"
        )
        # LOCAL turns errors into warnings, and skips or truncates their rows.
        for level, code, _ in self.execute("show warnings"):
            if level != "Note":
                raise pymysql.DataError(code, "")

    def _update_from(self, table: str, delta: str, same_key: str, names: list[str]) -> str:
        values = ", ".join(f"labels.{name} = delta.{name}" for name in names)
        return f"update {delta} as delta straight_join {table} as labels on {same_key} set {values}"

    def _delete_from(self, table: str, delta: str, key: Sequence[str]) -> str:
        return f"delete labels from {delta} as delta straight_join {table} as labels on {self._same_key(key)}"

    def _drop_temporary(self, name: str) -> None:
        self.execute(f"drop temporary table {name}")  # a plain DROP TABLE would commit


def _column(field: Any, collation: str) -> Column:
    name, code, unsigned = field.name, field.type_code, bool(field.flags & FLAG.UNSIGNED)
    if code in _INTEGERS:
        native, bits = _INTEGERS[code]
        type = pa.type_for_alias(f"{'u' if unsigned else ''}int{bits}")
        return Column(name, type, native=f"{native} unsigned" if unsigned else native)
    if code == FIELD_TYPE.NEWDECIMAL:
        precision = field.length - (field.scale > 0) - (not unsigned)  # its length counts the point and sign
        native = f"decimal({min(precision, 65)}, {min(field.scale, MAX_DIGITS)})"
        return replace(decimal(name, precision, field.scale), native=native)
    if code in _ARROW_TYPES:
        return Column(name, _ARROW_TYPES[code])
    if code not in (*_STRINGS, *_BLOBS):
        return Column(name)
    fixed = code == FIELD_TYPE.STRING and not field.flags & (FLAG.ENUM | FLAG.SET)
    if field.charsetnr == _BINARY_CHARSET:
        length = field.length if code in _STRINGS else None
        return Column(name, pa.binary(), length=length, native=f"binary({length})" if fixed else "")
    length = field.length // 4 if code in _STRINGS else None  # in the connection's utf8mb4
    if collation == "binary":  # MariaDB's uuid and inet6
        return Column(name, length=length)
    native = f"{'char' if fixed else 'varchar'}({length}) collate {collation}"
    return Column(name, length=length, native=native, folds=collation.endswith("_ci"))
