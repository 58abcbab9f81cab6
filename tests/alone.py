"""Gives the machine to one test at a time if that test is marked `alone`.

Twenty runs at once slow a neighbouring test down so much that its short limits run out.
"""

import fcntl

import pytest


@pytest.fixture(autouse=True)
def share_of_machine(request, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    # Each of xdist's workers has a folder of its own within the session's.
    session_folder = folder.parent if hasattr(request.config, "workerinput") else folder
    with (session_folder / "machine.lock").open("a") as lock:
        is_alone = request.node.get_closest_marker("alone")
        # Without a queue, the other workers' tests would overtake one that waits, for many minutes.
        with (session_folder / "queue.lock").open("a") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            fcntl.flock(lock, fcntl.LOCK_EX if is_alone else fcntl.LOCK_SH)
        yield
