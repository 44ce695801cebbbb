"""A flag for each field of some `Checked` dataclasses."""

from collections.abc import Container, Iterable
from typing import Any

from absl import flags

from data_pipeline.modeling.settings import settings_of

_DEFINE: dict[object, Any] = {
    bool: flags.DEFINE_boolean,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}


def define(values: flags.FlagValues, records: Iterable[Any], only: Container[str] = ()) -> None:
    """The flags have no defaults, so that a preset or a model can supply them."""
    for name, field in _fields(records).items():
        if only and name not in only:
            continue
        choices = field.metadata["choices"]
        meaning = field.metadata["help"] + (f": {' or '.join(choices)}" if choices else "")
        _DEFINE[field.type](name, None, meaning, flag_values=values)


def given(values: flags.FlagValues, records: Iterable[Any]) -> dict[str, Any]:
    """The values of those that the user set."""
    return {name: values[name].value for name in _fields(records) if values[name].present}


def _fields(records: Iterable[Any]) -> dict[str, Any]:
    return {field.name: field for record in records for field in settings_of(record)}
