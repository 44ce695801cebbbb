import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
VERSION = re.search(r'__version__ = "(.+?)"', (ROOT / "data_pipeline/__init__.py").read_text())[1]
PACKAGES = ("deats", "aes", "data_pipeline", "experiments")
DOCUMENTS = ["pdfplumber>=0.11"]

setup(
    name="deats",
    version=VERSION,
    description="Dual-encoding abstractive (DEATS) and attentive extractive (AES) summarization",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11,<3.14",
    packages=find_packages(include=[f"{name}*" for name in PACKAGES]),
    package_data={"": ["py.typed", "shipped/*", "*.txt", "*.tsv", "*.toml", "templates/*"]},
    install_requires=[
        "absl-py>=2.1",
        "beautifulsoup4>=4.13.1",
        "cssselect2>=0.7",
        "filelock>=3.21",
        "importlib-resources>=6",  # TFDS imports it without declaring it
        "jinja2>=3.1",
        "keras>=3.16,<4",
        "loky>=3.5",
        "lxml>=5",
        "markdown-it-py>=3",
        "matplotlib>=3.9",
        "numpy>=2.0",
        "platformdirs>=4.2",
        "protobuf>=6.33.6",  # TensorBoard 2.22 declares less than it needs
        "pyarrow>=16",
        "pyrouge==0.1.3",
        "rich>=14.3",  # before that, a hidden progress bar prints a blank line
        "scipy>=1.13",
        "tensorboard>=2.22",
        "tensorflow>=2.22,<3",
        "tensorflow-datasets>=4.9.10",
        "tinycss2>=1.2",
        "webencodings>=0.5",
    ],
    # TensorFlow has wheels for Linux, Windows and Apple silicon, but not for Intel Macs.
    # `gpu` and `gtx1080` install on Linux alone, and the other extras wherever TensorFlow does.
    extras_require={
        "documents": DOCUMENTS,
        "gpu": ["tensorflow[and-cuda]>=2.22,<3"],
        "gtx1080": [  # what was checked: later releases may drop that generation, as cuDNN's did
            "tensorflow[and-cuda]>=2.22,<2.23",
            "nvidia-cuda-nvcc-cu12>=12.9,<13",
            "nvidia-cudnn-cu12==9.10.2.21",
        ],
        "perl": ["rouge-metric==1.0.1"],
        "test": [
            "hypothesis>=6.100",
            "pytest>=8",
            "pytest-xdist>=3.5",
            "python-docx>=1.1",
            "reportlab>=4",
            "selenium>=4.20",
            *DOCUMENTS,
        ],
        "docs": ["pdoc>=16"],
        "lint": ["mypy>=1.10", "ruff>=0.6"],
    },
    entry_points={"console_scripts": ["deats = experiments.cli:main"]},
)
