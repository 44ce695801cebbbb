"""What to tell a user whose device ran out of memory, or whose compiler failed."""

import re
import sys

_OF_XLA = re.compile(r"\bXLA|tf2xla|xla_|[Cc]ompil|[Aa]utotun|libdevice|ptxas|nvlink|\bPTX|LLVM")
_OF_MEMORY = re.compile(r"out of memory|OUT_OF_MEMORY|ALLOC_FAILED", re.IGNORECASE)
_SMALLER = {
    "train": "lower --batch_size, with a new --run",
    "reproduce": "lower --jobs, or --batch_size with a new --out",
    "doctor": "lower --batch_size",
}
_SMALLER_SEARCH = "lower --beam_size, or set CUDA_VISIBLE_DEVICES=-1 to use the CPU"


def advice(error: Exception, command: str) -> str | None:
    """One line that names the flag to change, or None if `error` is of neither kind."""
    tf = sys.modules.get("tensorflow")
    message = error.message if tf and isinstance(error, tf.errors.OpError) else ""
    exhausted = tf and isinstance(error, tf.errors.ResourceExhaustedError)
    if (exhausted and "No space left" not in message) or isinstance(error, MemoryError):
        message = "out of memory"
    if _OF_MEMORY.search(message):
        return f"the device ran out of memory: {_SMALLER.get(command, _SMALLER_SEARCH)}"
    if cause := next(filter(_OF_XLA.search, message.splitlines()), None):
        return f"XLA could not compile the model, so add --xla=false: {cause.strip():.300}"
    return None
