"""The schema of the configuration, and loading it from YAML."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    StringConstraints,
    ValidationError,
    model_validator,
)

from specmmd.experiments.mnist import Source

Model = TypeVar("Model", bound=BaseModel)
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(gt=0)]
Entries = list[dict[str, Any]]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Experiment(_Strict):
    """Every method on every problem, or else some measurements.

    In an entry, a list of values stands for each in turn.
    """

    title: str
    notebook: Name = "power_curves"
    guessed: str = ""
    repetitions: PositiveInt
    problems: Entries = []
    methods: Entries = []
    measurements: Entries = []

    @model_validator(mode="after")
    def _be_of_one_kind(self) -> Self:
        if not bool(self.problems) == bool(self.methods) != bool(self.measurements):
            raise ValueError("give problems and methods, at least one of each, or measurements")
        return self


class Settings(_Strict):
    """Everything that a run depends on. docs/workflow.md explains each setting."""

    preset: Name
    seed: NonNegativeInt
    share: Share = 1
    large_share: Share = 1
    repetitions: dict[str, PositiveInt] = {}
    mnist_source: Source
    mnist_folder: Path = Path("data")
    results: Path | None = None
    start_from: Path | None = None
    only: str = ""
    plugins: list[Path] = []
    experiments: dict[Name, Experiment]

    @property
    def folder(self) -> Path:
        return self.results or Path("results", self.preset)

    @property
    def selected(self) -> list[str]:
        return self.only.replace(",", " ").split() or list(self.experiments)

    @property
    def full_size(self) -> bool:
        """Whether the run is large enough, and on the right data, to judge the paper."""
        cut = any(
            count < self.experiments[name].repetitions for name, count in self.repetitions.items()
        )
        enough = self.share >= 1 and self.large_share >= 0.4
        return enough and not cut and self.mnist_source == "torchvision"


def load_settings(folder: Path, overrides: Mapping[str, Any]) -> Settings:
    """The folder's experiments and the chosen preset, with ``overrides`` merged on top."""
    preset = str(overrides.get("preset", "quick"))
    presets = sorted(path.stem for path in (folder / "presets").glob("*.yaml"))
    require_known("preset", [preset], presets)
    merged: dict[str, Any] = {"preset": preset}
    for path in [*sorted(folder.glob("*.yaml")), folder / "presets" / f"{preset}.yaml"]:
        try:
            content = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise ValueError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(content, dict):
            raise ValueError(f"{path} must hold lines of the form 'setting: value'")
        merged = _merge(merged, content)
    settings = validate(Settings, _merge(merged, overrides), "")
    require_known("repetitions", settings.repetitions, settings.experiments)
    require_known("only", settings.selected, settings.experiments)
    earlier = settings.start_from
    if earlier and earlier != settings.folder and not earlier.is_dir():
        raise ValueError(f"start_from: there is no folder {earlier}")
    return settings


def validate(model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Build the model, or raise a ``ValueError`` that names each key at fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        known = [*model.model_fields, *Experiment.model_fields]
        complaints = []
        for fault in error.errors():
            key = ".".join(filter(None, [where, *map(str, fault["loc"])]))
            if fault["type"] == "extra_forbidden":
                complaint = f"no such setting{_suggestion(str(fault['loc'][-1]), known)}"
            elif fault["type"] in ("missing", "value_error"):
                complaint = fault["msg"].removeprefix("Value error, ")
            else:
                complaint = f"{fault['msg']}, not {fault['input']!r}"
            complaints.append(f"{key}: {complaint}")
        raise ValueError("; ".join(complaints)) from None


def require_known(key: str, names: Iterable[Any], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            hint = _suggestion(str(name), known) or f" (choose from {', '.join(known)})"
            raise ValueError(f"{key}: {name!r} is unknown{hint}")


def _suggestion(name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name, known, n=1)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""


def _merge(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in update.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merge(base[key], value) if nested else value
    return merged
