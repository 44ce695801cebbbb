"""Disks that refuse to be written, for native code too."""

import contextlib
import os
import resource

_NOBODY = 65534


@contextlib.contextmanager
def disk_full_at(size):
    """No file can grow past `size` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def read_only(home, part):
    """Of all in `home`, the folder `part` takes no new file, even if the tests run as root."""
    user = os.geteuid()
    for path in [home, *home.rglob("*")]:
        path.chmod(0o777)
    (home / part).chmod(0o555)
    os.seteuid(user or _NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        (home / part).chmod(0o777)
