import gc
import io

import pytest

from nbprof._formats.archive import writing


def test_an_interrupt_passes_though_a_member_is_open():
    def write(archive):
        member = archive.open("half", "w")
        member.write(b"begun")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), io.BytesIO() as file, writing(file) as archive:
        write(archive)
    del archive
    gc.collect()  # No finalizer writes to the closed file.
