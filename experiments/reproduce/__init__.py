"""`deats reproduce`: a `Study` names every run and decoding, a plan does them, a report reads them.

Only the functions that a task performs load TensorFlow.
"""
