"""Django's PostgreSQL backend, keeping its prepared statements when a savepoint is rolled back."""

from django.db import OperationalError
from django.db.backends.postgresql import base
from psycopg.pq import ExecStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def _savepoint_rollback(self, sid: str) -> None:
        # psycopg forgets every prepared statement when it sees a rollback, in case that undid a CREATE. Each case's
        # dry run ends in one, and planning everything again would double the database's work. So it goes to libpq.
        with self.wrap_database_errors:
            result = self.connection.pgconn.exec_(self.ops.savepoint_rollback_sql(sid).encode())
        if result.status != ExecStatus.COMMAND_OK:
            raise OperationalError(result.get_error_message())
