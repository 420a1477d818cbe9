from sqlalchemy import text

from storage.database import Leadership, Lock, transaction
from tests.stack import eventually


def test_one_process_leads_until_its_connection_ends(servers):
    first, second = Leadership(Lock.BEAT), Leadership(Lock.BEAT)
    assert [first.is_held(), second.is_held(), first.is_held()] == [True, False, True]

    with transaction() as db:
        db.execute(
            text("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'")
        )
    eventually(second.is_held)
    assert [first.is_held(), first.is_held()] == [False, False]
