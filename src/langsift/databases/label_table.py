"""A label table and its two companions: whose they are, and how they are created and migrated."""

from langsift.databases import history, layout
from langsift.databases.base import Database, Table, parse_table
from langsift.databases.columns import Column
from langsift.errors import InputError

_LONGEST_NAME = 63 - len("_names")  # PostgreSQL cuts longer names short without a word


class LabelTable:
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self.labels = parse_table(name)
        if len(self.labels.name.encode()) > _LONGEST_NAME:
            raise InputError(f"--to-table takes a name of at most {_LONGEST_NAME} bytes.")
        self.runs, self.names = layout.companions(self.labels)
        self._present: set[Table] = set()
        self.columns: dict[str, Column] = {}  # of the label table, if it exists
        self.key: list[Column] = []
        self.latest: history.Publication | None = None
        self.owner: dict[str, str] | None = None  # its job, unless there are no labels to protect
        self.usual_signals: dict[str, float] = {}

    def inspect(self) -> None:
        """Find out what exists. Raises `InputError` if any of it is not ours."""
        database = self._database
        self.labels = self._located(self.labels)
        self.runs, self.names = map(self._located, layout.companions(self.labels))
        if self.runs in self._present:
            if "format_version" in self._require_columns(self.runs, []):
                history.require_known_format(database, self.runs)
            self._require_columns(self.runs, layout.RUNS)
            self.latest = history.latest_publication(database, self.runs)
        if self.names in self._present:
            self._require_columns(self.names, layout.NAMES)
        if self.labels not in self._present:
            return
        self.columns = self._require_columns(self.labels, layout.label_columns(offers=False))
        ours = [column.name for column in layout.LABELS]
        others = [name for name in self.columns if name not in ours]
        self.key = [self.columns[name] for name in database.primary_key(self.labels) or others]
        if not database.is_empty(self.labels):
            if not self.latest:
                raise self._foreign(self.labels, f"it has rows, and {self.runs.name} records no publication")
            self.owner = self.latest.job
            full = history.latest_publication(database, self.runs, full_only=True)
            self.usual_signals = (full or self.latest).signal_shares

    def _located(self, table: Table) -> Table:
        if found := self._database.existing(table):
            if found.unfit:
                raise self._foreign(found, f"it is {found.unfit}")
            self._present.add(found)
        return found or table

    def _require_columns(self, table: Table, wanted: list[Column]) -> dict[str, Column]:
        found = {column.name: column for column in self._database.describe(table)}
        for column in wanted:
            if column.name not in found:
                raise self._foreign(table, f'it has no column "{column.name}"')
        return found

    def _foreign(self, table: Table, why: str) -> InputError:
        return InputError(
            f"{table} in {self._database.name} is not a table of langsift's: {why}. "
            "It was left alone. Choose another name with --to-table."
        )

    def creation(self, key: list[Column], offers: bool) -> dict[Table, list[str]]:
        """The statements that create each table."""

        def statements(table: Table, columns: list[Column], primary: list[str], comment: str) -> list[str]:
            return self._database.creation(table, list(map(self._database.stored, columns)), primary, comment)

        labels = key + layout.label_columns(offers)
        return {
            self.labels: statements(
                self.labels, labels, [column.name for column in key], layout.LABELS_COMMENT
            ),
            self.runs: statements(self.runs, layout.RUNS, ["run_id"], layout.RUNS_COMMENT),
            self.names: statements(self.names, layout.NAMES, [], layout.NAMES_COMMENT),
        }

    def prepare_runs(self) -> None:
        if not self._database.existing(self.runs):  # a refused run may have made it since `inspect`
            for statement in self.creation([], offers=False)[self.runs]:
                self._database.execute(statement)

    def prepare(self, before: list[Column], key: list[Column], offers: bool) -> None:
        """Create what is missing, and migrate the label table from the key `before` to `key`."""
        database = self._database
        self.prepare_runs()
        for table, statements in self.creation(key, offers).items():
            if table != self.runs and table not in self._present:
                for statement in statements:
                    database.execute(statement)
        for old, new in zip(before, key, strict=False):
            if old.name != new.name:
                database.rename_column(self.labels, old.name, new.name)
            if (old.native, old.type) != (new.native, new.type):
                database.retype_key(self.labels, new)
        if self.columns and offers and layout.SEND_LANGUAGE.name not in self.columns:
            database.add_column(self.labels, database.stored(layout.SEND_LANGUAGE))
