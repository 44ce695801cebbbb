"""Mixed precision changes the type of the large products, and nothing else."""

import numpy as np
import pytest
import tensorflow as tf

import aes
import deats
from data_pipeline import InputWarning, Vocabulary
from data_pipeline.batches import PointerBatch, SentenceBatch
from data_pipeline.modeling import precision
from experiments.training.updater import Updater, loss_and_gradients, make_optimizer
from tests.experiments.toy import Toy

MIXED = {"mixed_bfloat16": tf.bfloat16, "mixed_float16": tf.float16}
WORDS = Vocabulary("abcdefgh")
IDS = tf.constant([[4, 9, 5, 6, 7, 8], [7, 8, 9, 4, 0, 0]])
MODELS = {
    "deats": (deats.Deats, deats.PRESETS["tiny"], PointerBatch(IDS, IDS[:, 1:4])),
    "nn-se": (aes.NNSE, aes.PRESETS["tiny"], SentenceBatch(IDS[None], tf.constant([[1, 0]]))),
}


def made(graph, dtype):
    """The kinds of operation in `graph` that give a tensor of `dtype`."""
    return {op.type for op in graph.get_operations() if any(x.dtype == dtype for x in op.outputs)}


@pytest.mark.parametrize(
    ("name", "policy"), [("deats", "mixed_bfloat16"), ("nn-se", "mixed_float16")]
)
def test_only_products_are_in_16_bits_and_the_gradient_is_close(name, policy):
    kind, settings, batch = MODELS[name]
    model = kind(settings.replace(xla=False), WORDS)
    expected, _ = loss_and_gradients(model, batch, 0.0)
    model.settings = model.settings.replace(precision=policy)
    step = tf.function(lambda: loss_and_gradients(model, batch, 0.0, 1024.0), autograph=False)
    kinds = made(step.get_concrete_function().graph, MIXED[policy])
    assert "MatMul" in kinds and kinds <= {"Cast", "MatMul", "Reshape", "Transpose"}
    errors = [found - own for found, own in zip(step()[0], expected, strict=True)]
    assert 0 < tf.linalg.global_norm(errors) < 0.02 * tf.linalg.global_norm(expected)


class Scaled(Toy):
    """Each weight's gradient is `size`, and passes through a product."""

    def losses_of(self, batch, progress, training):
        out = precision.product(tf.ones([1, 2]), self.table)
        return {"loss": self.size * tf.reduce_sum(out) + 0 * batch}


@pytest.mark.parametrize("size", [1e-9, 100.0], ids=["would underflow", "overflows when scaled"])
def test_float16_finds_a_scale_for_the_loss(size):
    model = Scaled(precision="mixed_float16")
    model.size, optimizer = size, make_optimizer(model.settings, model.trainable_variables)
    updater = Updater(model, optimizer, tf.distribute.get_strategy(), tf.TensorSpec([None]))
    step = updater.step(tf.ones([4]), 0, 0.1, False)
    assert step.applied and step.figures["gradient_norm"] == pytest.approx(size * 6**0.5, rel=0.01)
    assert np.all(model.table.numpy() < 0)


@pytest.mark.parametrize("package", [deats, aes])
def test_decoding_takes_a_precision_and_says_if_the_device_lacks_it(package, monkeypatch):
    monkeypatch.setattr(precision, "has_unit", lambda policy: policy == "float32")
    types, multiply = set(), tf.cast
    monkeypatch.setattr(tf, "cast", lambda x, dtype: types.add(dtype) or multiply(x, dtype))
    model, text = package.load(), "The old mill burned on Friday. Nobody was hurt in the fire."
    with pytest.warns(InputWarning, match="`precision=mixed_bfloat16`"):
        (summary,) = model.summarize(text, precision="mixed_bfloat16", sentences=1)
    assert summary.text.startswith("The old mill burned") and "bfloat16" in types


@pytest.mark.parametrize(
    ("capability", "units"), [((6, 1), []), ((7, 5), ["mixed_float16"]), ((9, 0), list(MIXED))]
)
def test_a_gpus_units_follow_from_its_compute_capability(monkeypatch, capability, units):
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: ["a card"])
    details = {"compute_capability": capability}
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda gpu: details)
    assert list(filter(precision.has_unit, MIXED)) == units
