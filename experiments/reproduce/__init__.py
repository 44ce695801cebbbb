"""`deats reproduce`: a `Study` names every run and measurement, and a plan does them.

What was measured of each run is packed into a small unit, and the report reads only units. Only
the functions that a task performs load TensorFlow.
"""
