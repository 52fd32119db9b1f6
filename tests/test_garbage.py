import gc
import threading

import pytest

from nbprof._garbage import uncollected


def test_the_collector_is_back_as_it_was_even_after_an_interrupt():
    def interrupted():
        raise KeyboardInterrupt

    assert not uncollected(gc.isenabled)()
    with pytest.raises(KeyboardInterrupt):
        uncollected(interrupted)()
    assert gc.isenabled()
    gc.disable()
    try:
        uncollected(int)()
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_another_thread_leaves_the_users_collector_alone():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(uncollected(gc.isenabled)()))
    thread.start()
    thread.join()

    assert seen == [True]
