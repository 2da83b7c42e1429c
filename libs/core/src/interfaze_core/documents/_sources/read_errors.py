"""Why a file could not be read, where the cause is not in its content."""

import errno

from ..._errors import InterfazeError, InvalidInputError
from ..._url_secrets import without_login

# A full disk, a quota, or a limit on the size of a file.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Too many open files, or too little memory. These pass, so a later try may work.
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
# What a store raises where the path is at fault, so that another try would not help.
_PERMANENT = (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError, ValueError)


def changed_error() -> InterfazeError:
    """Make the error for a file that someone wrote meanwhile."""
    return _retryable("It changed while it was being read. Load it again once it is written.")


def is_out_of_space(error: BaseException) -> bool:
    """Say whether a write failed on a full disk, a quota or a limit of size."""
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def temporary_file_error(error: BaseException) -> InterfazeError:
    """Make the error for a temporary file that cannot be made or written."""
    return _retryable(
        f"The temporary folder cannot be written to: {error}. Make room there, or set TMPDIR."
    )


def read_error(error: Exception) -> InterfazeError:
    """Make the error for a failure to open or read a file."""
    if isinstance(error, InterfazeError):
        return error
    if isinstance(error, FileNotFoundError):
        return InvalidInputError("It does not exist. Check the path.")
    if is_out_of_space(error):  # Nothing else is written while a file is read.
        return temporary_file_error(error)
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return _retryable(f"It cannot be read: {error}.")
    return InvalidInputError(f"It cannot be read: {without_login(str(error))}.")


def store_error(error: Exception) -> InterfazeError:
    """Make the error for whatever the client of a store raises. Most of that is an outage."""
    if isinstance(error, (InterfazeError, *_PERMANENT)):
        return read_error(error)
    return _retryable(f"Its store failed with {type(error).__name__}: {without_login(str(error))}")


def _retryable(message: str) -> InterfazeError:
    error = InterfazeError(message)
    error.is_retryable = True
    return error
