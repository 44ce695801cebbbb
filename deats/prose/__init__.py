"""Restores the capitals and spacing of a decoded summary."""

from deats.prose.detokenizer import ENDINGS as ENDINGS
from deats.prose.detokenizer import write as write
