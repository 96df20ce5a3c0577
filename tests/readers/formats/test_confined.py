import os
import time
from functools import partial

import pytest

from dgapp.core.monitor import Cancelled, Monitor
from dgapp.readers.formats.confined import BASE_MEMORY, confined


def test_the_answer_comes_from_another_process():
    assert confined(os.getppid, 0, Monitor()) not in (None, os.getppid())


@pytest.mark.parametrize("read", [partial(os._exit, 3), partial(int, "a participant's name")])
def test_a_reader_that_dies_or_fails_gives_nothing_and_says_nothing(read, capfd):
    assert confined(read, 0, Monitor()) is None
    assert capfd.readouterr().err == ""


def test_a_reader_over_its_memory_is_stopped():
    assert confined(partial(time.sleep, 3_600), -BASE_MEMORY, Monitor()) is None


def test_a_reader_can_be_cancelled():
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        confined(partial(time.sleep, 3_600), 0, monitor)
