"""An entailment model's judgement of whether some sentences follow from their sources."""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

_JUDGE = "facebook/bart-large-mnli"


def judge(pairs: list[tuple[str, str]]) -> dict[str, list[bool]]:
    """For each premise and hypothesis, whether entailment is the likeliest of the three labels."""
    tokenizer = AutoTokenizer.from_pretrained(_JUDGE)
    model = AutoModelForSequenceClassification.from_pretrained(_JUDGE)

    def follows(premise: str, hypothesis: str) -> bool:
        inputs = tokenizer(premise, hypothesis, truncation="only_first", return_tensors="pt")
        return model(**inputs).logits.argmax().item() == model.config.label2id["entailment"]

    with torch.inference_mode():
        return {"entailed": [follows(*pair) for pair in pairs]}
