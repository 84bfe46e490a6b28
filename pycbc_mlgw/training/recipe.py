"""Recipes: everything that decides a model, read from TOML and checked before any work."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ..approximants import MODELS
from ..files import read_text
from ..sources import find_source
from ..surrogate.binary.domain import Domain
from ..surrogate.binary.modes import Mode
from ..surrogate.model.geometry import Geometry
from ..surrogate.waveform.projection import MAX_L

#: The built-in recipes by name.
BUILT_IN = {path.stem: path for path in sorted(MODELS.glob("*.toml"))}
# The inspiral's series is learned from runs that start no later than this.
LATEST_LONG_START = 0.22
RUNS_PER_TERM = 2

Count = Annotated[int, Field(gt=0, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Speed = Annotated[float, Field(gt=0.05, le=0.3163, strict=True)]
Feature = Literal["chirp_mass", "eta", "log_q", "chi_eff"]


class Section(BaseModel):
    """A table of a recipe. A key that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Group(Section):
    """Runs of the source that start within `v_start`, or about `duration` (in M) before merger."""

    size: Count = Field(le=2**22)
    v_start: tuple[Speed, Speed] | None = None
    duration: Positive | None = None
    spread: Literal["edges", "paper", "jump55"] = "edges"
    q: tuple[Positive, Positive] | None = None
    chi1: tuple[float, float] | None = None
    chi2: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.v_start is None) == (self.duration is None):
            raise ValueError("give either v_start or duration")
        for name in ("v_start", "q", "chi1", "chi2"):
            if (limits := getattr(self, name)) and limits[0] > limits[1]:
                raise ValueError(f"{name} = {list(limits)} must be [lowest, highest]")
        return self


class Network(Section):
    """A network's size, and how it is trained."""

    layers: int = Field(default=3, ge=0, le=16, strict=True)
    units: Count = Field(default=48, le=1024)
    steps: int = Field(default=20000, ge=500, strict=True)
    batch_size: Count = 128
    learning_rate: Positive = 0.005
    precondition: bool = Field(default=True, strict=True)
    robust: bool = Field(default=False, strict=True)


class Fit(Network):
    """A regression: so many principal `components` from polynomial `terms` and a network."""

    components: Count = Field(default=16, le=256)
    terms: Count = 20


class ModeFit(Fit):
    """A regression for each mode."""

    per_mode: dict[Annotated[str, Field(pattern=r"^[2-8][1-8]$")], Fit] = {}

    def of(self, mode: Mode) -> Fit:
        """The settings for one mode: these, but for what `per_mode` says of it."""
        own = self.per_mode.get(f"{mode[0]}{mode[1]}", Fit())
        return Fit(**self.model_dump(exclude={"per_mode"}) | own.model_dump(exclude_unset=True))


class CoorbitalNetworks(Section):
    """The regressions of the default encoding."""

    inspiral: Fit
    merger: Fit
    landmarks: Fit
    rotation: ModeFit
    mode: ModeFit
    start: Network = Network(layers=0)
    orbit_end: Fit = Fit(components=1, layers=3, units=24)
    plunge: Fit = Fit(components=20)


class PaperNetwork(Network):
    """A row of the paper's Table 1."""

    layers: int = Field(default=1, ge=1, le=16, strict=True)
    precondition: bool = Field(default=False, strict=True)
    features: list[Feature] = []
    order: int = Field(default=1, ge=0, le=6, strict=True)


class PaperNetworks(Section):
    """The four networks that each mode has in the paper."""

    amplitude: PaperNetwork
    phase01: PaperNetwork
    phase2345: PaperNetwork
    residual: PaperNetwork


class Grid(Section):
    """The paper's grid: `points` even in |t|^alpha, from `length` (in M) before the peak."""

    length: float = Field(ge=2500, strict=True)
    points: int = Field(default=2000, ge=500, strict=True)
    alpha: Positive = Field(default=0.5, le=1)
    amplitude_components: Count = 4
    phase_components: int = Field(default=6, ge=3, strict=True)


class Validation(Section):
    """The test set on which a new model is measured."""

    set: Literal[
        "paper", "wide", "outer", "symmetric", "short", "long", "very_long", "stellar", "massive",
        "heavy", "unequal", "frequency",
    ] = "wide"  # fmt: skip
    size: Count


class Recipe(Section):
    """What both representations need. docs/training.md explains each key."""

    approximant: str
    modes: list[tuple[Count, Count]]
    seed: int = Field(ge=0, lt=2**31, strict=True)
    step: Positive = Field(le=2)
    domain: Domain
    geometry: Geometry
    runs: dict[Annotated[str, Field(pattern=r"^\w{1,32}$")], Group] = Field(min_length=1)
    validation: Validation

    @property
    def default_modes(self) -> list[Mode]:
        """Those that a call gives unless it names others."""
        on_request = find_source(self.approximant).on_request
        return [mode for mode in self.modes if mode not in on_request]

    @field_validator("approximant")
    @classmethod
    def _check_source(cls, name: str) -> str:
        find_source(name)
        return name

    @field_validator("modes")
    @classmethod
    def _order_modes(cls, modes: list[Mode]) -> list[Mode]:
        if (2, 2) not in modes or not all(2 <= l <= MAX_L and m <= l for l, m in modes):
            raise ValueError(f"they must include [2, 2], and have 0 < m ≤ l and 2 ≤ l ≤ {MAX_L}")
        return sorted(set(modes), key=lambda mode: mode[::-1])

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        spin = self.domain.max_spin
        for name, group in self.runs.items():
            for key, (low, high) in {
                "q": (1, self.domain.max_mass_ratio),
                "chi1": (-spin, spin),
                "chi2": (-spin, spin),
            }.items():
                if (limits := getattr(group, key)) and not low <= limits[0] <= limits[1] <= high:
                    raise ValueError(f"runs.{name}.{key} = {list(limits)} leaves the domain")
        return self


class CoorbitalRecipe(Recipe):
    """A recipe for the default encoding."""

    representation: Literal["coorbital"]
    networks: CoorbitalNetworks

    @model_validator(mode="after")
    def _check_networks(self) -> Self:
        groups, networks = self.runs.values(), self.networks
        long = sum(g.size for g in groups if g.v_start and g.v_start[1] <= LATEST_LONG_START)
        if not long:
            raise ValueError(
                f"runs needs a group whose v_start is at most {LATEST_LONG_START}, for the inspiral"
            )
        for name, network in networks:
            runs = long if name == "inspiral" else sum(group.size for group in groups)
            most = min(runs // RUNS_PER_TERM, len(self.geometry.degrees))
            for fit in map(network.of, self.modes) if isinstance(network, ModeFit) else [network]:
                if isinstance(fit, Fit) and fit.terms > most:
                    raise ValueError(
                        f"networks.{name}.terms = {fit.terms} is too many: "
                        f"{runs} runs and this geometry allow {most}"
                    )
        return self


class PaperRecipe(Recipe):
    """A recipe for the paper's encoding."""

    representation: Literal["paper"]
    grid: Grid
    networks: PaperNetworks


def load_recipe(name: str | Path) -> CoorbitalRecipe | PaperRecipe:
    """A built-in recipe by name, or a file, with all that it inherits."""
    path = BUILT_IN.get(str(name), Path(name))
    if not path.is_file():
        raise ValueError(f"recipe {name} is neither a file nor one of {', '.join(BUILT_IN)}")
    given = _read(path)
    if "approximant" not in given and "base" not in given:
        raise ValueError(f"recipe {path} names no approximant")
    base = _inherited(given, path)
    settings = _merged(base, given)
    try:
        kind = PaperRecipe if settings["representation"] == "paper" else CoorbitalRecipe
        recipe = kind(**settings)
    except ValidationError as error:
        raise ValueError(f"recipe {path}: {'; '.join(map(_describe, error.errors()))}") from None
    # A mode that the base sets apart may be left out, but one that the user does is a slip.
    modes = {f"{l}{m}" for l, m in recipe.modes}
    for key, network in given.get("networks", {}).items():
        allowed = modes.union(base["networks"].get(key, {}).get("per_mode", {}))
        if unused := network.get("per_mode", {}).keys() - allowed:
            raise ValueError(
                f"recipe {path}: networks.{key}.per_mode.{min(unused)} is not among the modes"
            )
    return recipe


def _inherited(given: dict[str, Any], path: Path) -> dict[str, Any]:
    """The complete settings of the built-in recipe that the `given` ones start from.

    Unless they name one, it is one that no release changes, so that a recipe keeps its meaning.
    """
    name = str(given.get("base", "paper" if given.get("representation") == "paper" else "base"))
    if name not in BUILT_IN:
        raise ValueError(f"recipe {path}: base = {name!r} is not one of {', '.join(BUILT_IN)}")
    base = _read(BUILT_IN[name])
    return base if name == "base" else _merged(_inherited(base, BUILT_IN[name]), base)


def _merged(base: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    settings = base | given
    settings.pop("base", None)
    alike = settings["representation"] == base["representation"]
    for table in ("geometry", "networks") if alike else ("geometry",):
        if isinstance(settings[table], dict):
            settings[table] = base[table] | settings[table]
    if "domain" in given and "runs" not in given:
        # Groups that fill a corner of the base's domain may lie outside this one.
        settings["runs"] = {
            name: group
            for name, group in base["runs"].items()
            if not {"q", "chi1", "chi2"} & {*group}
        }
    return settings


def recipe_text(recipe: Recipe) -> str:
    """A complete recipe as TOML."""
    import tomli_w

    settings = recipe.model_dump(mode="json", exclude_none=True)
    for name, network in getattr(recipe, "networks", ()):
        if isinstance(network, ModeFit):
            settings["networks"][name]["per_mode"] = {
                mode: own.model_dump(exclude_unset=True) for mode, own in network.per_mode.items()
            }
    return tomli_w.dumps(settings)


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"recipe {path} is not TOML: {error}") from None
    networks = settings.get("networks")
    if isinstance(networks, dict) and "turn" in networks and "rotation" not in networks:
        networks["rotation"] = networks.pop("turn")  # the migration from format 1
    return settings


def _describe(fault: Any) -> str:
    key, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{key} is not a known key"
    if fault["type"] == "value_error" and key in ("domain", "geometry"):
        return f"{key}.{cause}"
    if isinstance(fault["input"], dict):
        return f"{key}: {cause}" if key else cause
    return f"{key} = {fault['input']!r}: {cause}"
