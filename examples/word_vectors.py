"""Prints BERT's word table in the form that `deats train --embeddings` reads.

pip install huggingface_hub safetensors
python examples/word_vectors.py > bert.txt
"""

from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import safe_open

MODEL = "google-bert/bert-base-uncased"

words = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
with safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy") as weights:
    table = weights.get_tensor("bert.embeddings.word_embeddings.weight")
for word, vector in zip(words, table, strict=False):
    print(word, *(f"{value:.4f}" for value in vector.tolist()))
