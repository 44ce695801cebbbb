"""Where a training run keeps each of its files."""

from pathlib import Path


class RunLayout:
    """The paths in the run folder `path`, whether or not they exist."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.json"
        self.model = self.path / "model.keras"
        self.logs = self.path / "logs"
        self.checkpoints = self.path / "checkpoints"
        self.architecture_file = self.checkpoints / "architecture.json"
