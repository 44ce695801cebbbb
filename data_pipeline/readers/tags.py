"""The tags with which other toolkits mark a summary's sentences."""

import re

# <s> is See et al.'s, <t> is OpenNMT's, <q> is PreSumm's and <n> is PEGASUS's.
_TAG = re.compile("</?[stqn]>")


def untag(summary: str) -> str:
    """A sentence a line, where tags enclose or part them. Any other summary stays as it is."""
    parts = _TAG.split(summary)
    return "\n".join(filter(None, map(str.strip, parts))) if len(parts) > 1 else summary
