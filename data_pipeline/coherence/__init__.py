"""What a sentence needs around it to mean in a summary what it meant in its source."""

from data_pipeline.coherence.context import Context
from data_pipeline.coherence.quotations import quoted_tokens

__all__ = ["Context", "quoted_tokens"]
