"""Holds a run still at a chosen step, by making the server wait there for a lock that the test holds."""

from contextlib import closing, contextmanager

from databases.harness import Db
from servers import USER, wait_until

_WRITES = {
    "remove": "delete on customer_language",
    "update": "update on customer_language",
    "add": "insert on customer_language",
    "names": "delete on customer_language_names",
    "record": "insert on customer_language_runs",
}
STEPS = ["read", *_WRITES]


def install_gates(db: Db):
    """Adds a gate after each kind of write, and the view `gated`: `customers` with a gate halfway."""
    if db.kind == "mariadb":
        statements = [
            "create function gate(step text) returns int no sql "
            "return get_lock(concat(database(), step), 600) and release_lock(concat(database(), step))"
        ]
        body = "for each row do gate('{}')"
    else:
        statements = [
            "create function gate(step text) returns int language plpgsql as $$ begin "
            "perform pg_advisory_lock(hashtext(step)), pg_advisory_unlock(hashtext(step)); return 1; end $$",
            "create function pass() returns trigger language plpgsql as $$ begin "
            "perform gate(tg_argv[0]); return null; end $$",
        ]
        body = "for each row execute function pass('{}')"
    statements += [
        f"create trigger gate_{step} after {on} {body.format(step)}" for step, on in _WRITES.items()
    ]
    view = (
        "create view gated as select * from customers where case id when 3 then gate('read') else 1 end = 1"
    )
    # MariaDB lists a session under the definer of the code that it is running.
    create = f"create definer = {USER}" if db.kind == "mariadb" else "create"
    db.sql(*(statement.replace("create", create, 1) for statement in [*statements, view]))


@contextmanager
def gate(db: Db, step: str):
    """Gives a function that returns once a run is waiting at the gate."""
    if db.kind == "mariadb":
        lock = f"do get_lock('{db.name}{step}', 600)"
        waiting = f"""select 1 from information_schema.processlist
            where state = 'User lock' and db = '{db.name}' and info not like '%get_lock(''langsift%'"""
    else:
        lock = f"select pg_advisory_lock(hashtext('{step}'))"
        waiting = f"select 1 from pg_stat_activity where wait_event = 'advisory' and datname = '{db.name}'"
    with closing(db.connect()) as holder:
        holder.cursor().execute(lock)
        yield lambda gone: wait_until(lambda: db.server.admin(waiting) or gone())
