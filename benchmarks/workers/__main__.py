"""usage: python -m benchmarks.workers MODULE.FUNCTION FILE

Calls the function with the arguments in the JSON file, and leaves its result there.
"""

import importlib
import json
import sys
from pathlib import Path

(module, name), job = sys.argv[1].split("."), Path(sys.argv[2])
function = getattr(importlib.import_module(f"benchmarks.workers.{module}"), name)
job.write_text(json.dumps(function(**json.loads(job.read_text()))))
