"""The models that the commands can train and load, by name."""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import aes
import deats
from aes.baselines import LeadOptions
from data_pipeline import content
from data_pipeline.corpus import Split
from data_pipeline.documents import Summary
from data_pipeline.errors import UserError
from data_pipeline.modeling import model_files
from data_pipeline.modeling.settings import TrainingSettings, settings_of
from data_pipeline.summarizing.reading import Texts
from data_pipeline.summarizing.recipe import Recipe
from data_pipeline.vocabulary import Vocabulary
from deats.decoding.options import DecodingOptions, SearchOptions
from deats.settings import EditingSettings, SearchSettings
from experiments.explain import abstract, extract


class Summarizer(Protocol):
    """All that `summarize` and `evaluate` know of a model."""

    def summarize(self, texts: Texts, **options: Any) -> Sequence[Summary]: ...


class Kind(NamedTuple):
    """A model that can be trained: the class `name` of `package`, with its presets."""

    package: str
    name: str
    presets: Mapping[str, TrainingSettings]

    def build(self, settings: TrainingSettings, vocabulary: Vocabulary) -> Any:
        return self.model_class()(settings, vocabulary)

    def model_class(self) -> Any:
        return getattr(importlib.import_module(self.package), self.name)


TRAINABLE = {
    "deats": Kind("deats", "Deats", deats.PRESETS),
    "uni-aes": Kind("aes", "UniAES", aes.PRESETS),
    "bi-aes": Kind("aes", "BiAES", aes.PRESETS),
    "nn-se": Kind("aes", "NNSE", aes.PRESETS),
    "content": Kind("data_pipeline.content", "ContentSelector", content.PRESETS),
}
OPTIONS = [DecodingOptions, aes.Selection, LeadOptions]  # what any `summarize` takes
SEARCH_OPTIONS = [SearchOptions]  # those that an exported graph can hold
# The settings of the search that change no weight. K does, since it is also trained with.
BEAM_SETTINGS = {field.name for field in settings_of(SearchSettings)} - {"stage_length"}
BEAM_SETTINGS |= {field.name for field in settings_of(EditingSettings)}
_READERS_SETTINGS = {"for_reader", "content_selection", "faithful", "splice_penalty"}
_READERS_OPTIONS = {"select", "selector", "content_selection", "faithful", "by_section", "raw"}
_LOADERS: dict[str, Callable[..., Any]] = {
    "deats": deats.load,
    "aes": aes.load,
    "content": content.load,
    "lead": aes.Lead,
}


def load(name: str, rows: Split | None = None) -> Any:
    """The model that a `--model` flag names: a built-in one, a run folder or a `.keras` file.

    `rows` are those it will be scored on, if any. Only the oracle looks at them.
    """
    if name == "oracle":
        if rows is None:
            raise UserError("--model=oracle reads the references: use it with `deats evaluate`")
        return aes.Oracle(rows)
    if name in _LOADERS:
        return _LOADERS[name]()
    if not Path(name).exists():
        expected = f"{', '.join(_LOADERS)}, oracle, a run folder or a .keras file"
        raise UserError(f"there is no model {name!r}: expected {expected}")
    file, family = model_files.locate(name)
    return _LOADERS[family](file)


def opened(system: Any) -> Any:
    """The model that `system` names, if it is a name. The oracle's stays until there are rows."""
    is_name = isinstance(system, str | Path) and system != "oracle"
    return load(str(system)) if is_name else system


def is_abstractive(model: Any) -> bool:
    """Whether it is DEATS, which reads a window of a text and so takes a selector."""
    return isinstance(getattr(model, "settings", None), deats.Settings)


def _is_extractive(model: Any) -> bool:
    """Whether it rates sentences, as the baselines that learn nothing do not."""
    return isinstance(getattr(model, "settings", None), aes.Settings)


def option_names(model: Any) -> set[str]:
    """The decoding flags that apply to `model`."""
    if is_abstractive(model):
        return {"select", *(field.name for field in settings_of(DecodingOptions))}
    if _is_extractive(model):
        return {"select", *(field.name for field in settings_of(aes.Selection))}
    baseline = LeadOptions if isinstance(model, aes.Lead) else Recipe
    return {field.name for field in settings_of(baseline)}


def is_for_reader(settings: Any) -> bool:
    """Whether a model with these settings is a shipped one, or like one, and no paper's."""
    return any(getattr(settings, name, False) for name in _READERS_SETTINGS)


def scored_as(model: Any, given: Collection[str] = ()) -> dict[str, Any]:
    """The options with which `model` is scored, unless those `given` say otherwise.

    A paper's model is decoded as published, since a reader's decoding would hide its faults.
    """
    if not (is_abstractive(model) or _is_extractive(model)) or "decoding" in given:
        return {}
    if is_for_reader(model.settings) or _READERS_OPTIONS.intersection(given):
        return {"decoding": "reader"}
    options = {"decoding": "paper"}
    groups = [["beam_size"], ["min_length", "max_length"], ["shortlist"]]
    for names in groups if is_abstractive(model) else []:
        own, *presets = (
            {name: getattr(each, name) for name in names}
            for each in (model.settings, *deats.PRESETS.values())
        )
        if own not in presets and own.keys().isdisjoint(given):  # it was chosen for this run
            options |= own
    return options


def keywords(model: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `model.summarize` for these flags, with the model of `select` loaded."""
    own = dict(options)
    return _selection(own.pop("select", None), model) | own


def _selection(name: str | None, model: Any) -> dict[str, Any]:
    if name is None:
        return {}
    selector = load(name) if name in ("aes", "content") or Path(name).exists() else None
    selects_content = isinstance(getattr(selector, "settings", None), content.Settings)
    if not (is_abstractive(model) or (selects_content and _is_extractive(model))):
        raise UserError("`select` does not apply to this model: it is for DEATS")
    if not (selects_content or _is_extractive(selector)):
        raise UserError(f"`select` is {name!r}: expected aes, or an extractor's run or .keras file")
    return {"selector": selector}


def page_writer(model: Any) -> Callable[..., str]:
    """The `page(model, text, title, **options)` that explains this kind of model."""
    if is_abstractive(model):
        return abstract.page
    if _is_extractive(model):
        return extract.page
    raise UserError("--model has nothing to explain: expected deats, aes, a run or a .keras file")


def export(model: Any, folder: Path, **options: Any) -> None:
    if not is_abstractive(model):
        raise UserError("--model cannot be exported: expected deats, or its run or .keras file")
    from deats import serving  # it loads TensorFlow

    serving.export(model, folder, **options)


def search_scores(model: Any, source: Any, **options: Any) -> list[float]:
    """The mean log-probability of DEATS's best hypothesis for each row of ids in `source`."""
    from deats.decoding.search import Search  # it loads TensorFlow

    best = Search(model)(source, DecodingOptions.of(model.settings, **options))
    return best.scores.numpy()[:, 0].tolist()


def settings_from(kind: str, stored: Mapping[str, Any]) -> Any:
    """Stored settings of a `TRAINABLE` kind. Those added since then keep the old behaviour."""
    return type(TRAINABLE[kind].presets["paper"])(**stored)


def kind_of(architecture: Mapping[str, Any]) -> Kind:
    """The kind of a model that Keras serialized, with its classes registered for loading."""
    for kind in TRAINABLE.values():
        if kind.name == architecture["class_name"]:
            kind.model_class()
            return kind
    raise UserError(f"the run trains a {architecture['class_name']}: resume it from Python")
