import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, insert, select

from app.db.connections import committer
from app.db.tables import Erasure, db
from tests.servers import wait_until

ADD = insert(Erasure)


@pytest.mark.parametrize("one_fails", [False, True])
def test_writes_that_wait_together_stand_or_fall_together(either_database, make_study, one_fails):
    with make_study().app_context(), ThreadPoolExecutor(6) as pool:
        shared, checkouts = committer(), []
        event.listen(db.engine, "checkout", lambda *_: checkouts.append(1))
        begun, may_end = threading.Event(), threading.Event()

        def add(name):
            def write(transaction):
                begun.set()
                may_end.wait()
                transaction.execute(ADD, {"pseudonym": name, "scrubbed": None if name == "z" else True})
                return name != "b"

            return pool.submit(shared.commit, name, write)

        first = add("a")
        begun.wait()
        others = [add(name) for name in ("bcdz" if one_fails else "bcde")]
        wait_until(lambda: len(shared._queue) == 5)
        may_end.set()

        assert first.result()
        if one_fails:
            assert all(other.exception() for other in others)
        else:
            assert [other.result() for other in others] == [False, True, True, True]
        assert len(checkouts) == 2
        assert add("f").result()
        assert "".join(sorted(db.session.scalars(select(Erasure.pseudonym)))) == (
            "af" if one_fails else "abcdef"
        )
