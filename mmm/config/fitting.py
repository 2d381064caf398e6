"""Config: the baseline, the ridge fit, the search and the consensus."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mmm.config.fields import (
    ConfigSection,
    NonNegative,
    NonNegativeSetting,
    Ordered,
    Positive,
    PositiveSetting,
    as_tuple,
)

MOST_CANDIDATES = 1_000_000
Share = Annotated[float, Field(gt=0, lt=1)]


class BaselineConfig(ConfigSection):
    """What the target would do without media. `baseline: none` leaves only the intercept."""

    trend: bool = True
    """A slope and a slow drift."""
    season: bool = True
    """A yearly pattern and, in daily data, a weekday pattern."""
    holidays: str | dict[str, str] | None = None
    """A country code such as DE, or one with a subdivision such as GB-ENG. Or one for each market."""
    method: Literal["joint", "prophet"] = "joint"
    """`joint` fits the baseline with the media; `prophet` fits it first, as Robyn does."""
    sharp: bool = True
    """Look for yearly peaks, one-off episodes and steps, and for controls that act later or bend."""
    scaling: bool = True
    """Let seasons, events and media's effect scale with the size of the business, and media's with demand."""
    hidden_demand: bool = True
    """Where budgets follow the season, allow for their following other swings in demand too."""
    shared_shocks: bool = True
    """In a panel, count what all markets go through together only once."""
    flexibility: Annotated[float, Field(ge=0.1, le=10)] = 1.0
    """Above 1 the drift and season may bend more; below 1, less."""

    @property
    def regions(self) -> list[str]:
        """Every region whose holidays some market has."""
        return list(
            dict.fromkeys(
                self.holidays.values() if isinstance(self.holidays, dict) else as_tuple(self.holidays)
            )
        )

    def region_of(self, market: str) -> str | None:
        return self.holidays.get(market) if isinstance(self.holidays, dict) else self.holidays


class RidgeConfig(ConfigSection):
    """The penalised fit behind every search candidate."""

    lambda_range: Annotated[tuple[Positive, Positive], Ordered] = (1e-5, 0.1)
    """The range of lambda to search, as fractions of glmnet's maximum."""
    lambda_scale: Literal["log", "linear"] = "log"
    """How the search spreads over that range. Robyn's is linear."""
    fixed_lambda: PositiveSetting | None = Field(None, alias="lambda")
    """Lambda in glmnet's own units, fixed or as a range, in place of `lambda_range`."""
    l1_ratio: Annotated[float, Field(ge=0, le=1)] = 0.0
    """glmnet's alpha: 0 is ridge, 1 is lasso."""
    penalty: NonNegativeSetting = 1.0
    """Each channel's and control's penalty factor. [0, 1] searches them, as Robyn can."""
    intercept: Literal["non_negative", "free", "none"] = "non_negative"
    """`non_negative` fits again without an intercept when it comes out negative."""
    solver: Literal["builtin", "glmnet"] = "builtin"
    """`glmnet` runs the same search on the glmnet library (the extra `[glmnet]`)."""


class ObjectivesConfig(ConfigSection):
    """The weight of each error in the search and the selection; 0 turns one off."""

    nrmse: NonNegative = 1.0
    """Prediction error."""
    decomp_rssd: NonNegative = 1.0
    """The distance between effect shares and spend shares."""
    mape_lift: NonNegative = 1.0
    """The error against lift tests, when there are any."""
    zero_penalty: bool = True
    """Raise DECOMP.RSSD for each channel that gets no effect."""

    @model_validator(mode="after")
    def _one_is_on(self) -> Self:
        if not (self.nrmse or self.decomp_rssd or self.mape_lift):
            raise ValueError("every objective is off: give at least one a weight above 0")
        return self


class SearchConfig(ConfigSection):
    """The search for the Pareto front."""

    iterations: Annotated[int, Field(ge=1)] = 500
    """Candidates in each Nevergrad trial."""
    trials: Annotated[int, Field(ge=1, le=1000)] = 3
    """Independent Nevergrad trials."""
    seed: Annotated[int, Field(ge=0)] = 123
    """Fixes every random choice of the run, the consensus's too."""
    optimizer: str = "TwoPointsDE"
    """Any name in Nevergrad's registry."""
    polish: bool = True
    """Refine the front with NSGA-II."""
    train_size: Annotated[float, Field(ge=0.5, le=1)] = 1.0
    """Below 1: train on this share of the window, and score on the first half of the rest."""
    cluster_by: Literal["roi", "hyperparameters"] = "roi"
    """What makes two models alike."""
    clusters: Annotated[int, Field(ge=1, le=20)] | None = None
    """How many clusters. By default an elbow rule picks 3 to 10."""

    @model_validator(mode="after")
    def _within_budget(self) -> Self:
        if self.iterations * self.trials > MOST_CANDIDATES:
            raise ValueError(f"iterations x trials may be at most {MOST_CANDIDATES:,}: lower one of them")
        return self


class ConsensusConfig(ConfigSection):
    """The model weighed over all that the data allows. `consensus: false` skips it."""

    enabled: bool = True
    """Whether to sample it."""
    chains: Annotated[int, Field(ge=2, le=32)] = 4
    """Independent chains."""
    sweeps: Annotated[int, Field(ge=100, le=1_000_000)] | None = None
    """Sweeps in each chain. By default, sampling goes on until the convergence checks pass."""
    draws: Annotated[int, Field(ge=50, le=20_000)] | None = None
    """Draws to keep. By default 1,000, and fewer in a large panel."""
    media_share: Annotated[tuple[Share, Share], Ordered] = (0.05, 0.5)
    """A range that you are 90% sure holds paid media's share of the target."""

    @model_validator(mode="after")
    def _share_has_width(self) -> Self:
        if self.media_share[0] == self.media_share[1]:
            raise ValueError("media_share is a plausible range: give two different ends")
        return self
