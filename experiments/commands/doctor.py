"""usage: deats doctor [--preset=NAME] [--batch_size=N] [--precision=NAME] [--xla=false]

Says which devices and libraries it finds. It then runs a few training steps and a search of DEATS,
holds them to the result of the CPU in float32 without XLA, and prints the step time and the peak
memory. It needs no corpus. Put its output in a bug report.
"""

from absl import flags

from data_pipeline.errors import UserError
from experiments import models
from experiments.commands.flags import setting_flags

_PRESETS = models.TRAINABLE["deats"].presets
_SETTINGS = ("batch_size", "precision", "xla")


def define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("preset", "paper", list(_PRESETS), "The sizes.", flag_values=values)
    setting_flags.define(values, [_PRESETS["paper"]], only=_SETTINGS)


def run(values: flags.FlagValues) -> None:
    changes = {name: values[name].value for name in _SETTINGS if values[name].present}
    settings = _PRESETS[values.preset].replace(**changes)

    from experiments.doctor import machine, trial  # TensorFlow, which --help does not need

    for name, value in machine.findings().items():
        print(f"{name}: {value}", flush=True)
    found = trial.on_the_device(settings)
    print(f"`{values.preset}` step of {settings.batch_size} articles: {found.seconds:.2f} s")
    print(f"peak memory: {machine.peak_memory()}", flush=True)
    differences = trial.differences(found, trial.on_the_cpu(settings))
    limit = trial.TOLERANCES[settings.precision]
    for name, difference in differences.items():
        print(f"{name}: differs from the plain CPU's by {difference:.1e}, of {limit:.0e} allowed")
    if wrong := [name for name, difference in differences.items() if not difference <= limit]:
        raise UserError(f"the {wrong[0]} is not the CPU's: try --xla=false, or --precision=float32")
    print("all is well")
