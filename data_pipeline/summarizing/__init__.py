"""From a text to its summary, by one path for every model. Start at `pipeline.py`."""
