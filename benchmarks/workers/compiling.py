"""XLA's own account of the largest `paper` step, compiled whole as for a GPU and never run."""

import os
import re
from pathlib import Path
from typing import Any

import tensorflow as tf

import deats
from data_pipeline import Vocabulary
from data_pipeline.batches import PointerBatch
from experiments.training.updater import loss_and_gradients

_TRANSFER = re.compile(r" (infeed|outfeed|send|recv)\(")


def largest_step(words: list[str], batch_size: int, dump: str) -> dict[str, Any]:
    os.environ["XLA_FLAGS"] = f"--xla_dump_to={dump} --xla_dump_hlo_as_text"
    settings = deats.PRESETS["paper"].replace(batch_size=batch_size)
    model = deats.Deats(settings, Vocabulary(words), phase="coverage")
    lengths = settings.source_length, settings.target_length
    batch = PointerBatch(*(tf.ones([batch_size, length], tf.int32) for length in lengths))

    @tf.function(jit_compile=True, autograph=False)
    def step(batch: PointerBatch) -> Any:
        return loss_and_gradients(model, batch, 1.0)

    program = step.experimental_get_compiler_ir(batch)(stage="optimized_hlo")
    (report,) = Path(dump).glob("*step*memory-usage-report.txt")
    return {
        "bytes": sum(map(int, re.findall(r"Total bytes: (\d+)", report.read_text()))),
        "weights": 4 * model.count_params(),
        "transfers": len(_TRANSFER.findall(program)),
    }
