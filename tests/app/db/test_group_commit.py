import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import bindparam, event, insert, select, update

from app.db.connections import committer
from app.db.group_commit import Write
from app.db.tables import Erasure, Study, db
from tests.servers import wait_until

TOUCH = update(Study.__table__).where(Study.id == bindparam("row"))
ADD = insert(Erasure.__table__)


@pytest.mark.parametrize("one_fails", [False, True])
def test_writes_that_wait_together_stand_or_fall_together(either_database, make_study, one_fails):
    with make_study().app_context(), ThreadPoolExecutor(6) as pool:
        shared, checkouts = committer(), []
        begun, may_end = threading.Event(), threading.Event()
        event.listen(db.engine, "checkout", lambda *_: checkouts.append(1))
        event.listen(db.engine, "commit", lambda _: (begun.set(), may_end.wait()))

        def add(name):
            row = {"pseudonym": name, "scrubbed": None if name == "z" else True}
            values = {"row": 2 if name == "b" else 1, "status": "live"}
            return pool.submit(shared.commit, Write(name, TOUCH, values, [(ADD, row)]))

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
            "af" if one_fails else "acdef"
        )
