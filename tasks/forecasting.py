"""The heavy steps. They take and give paths, so they run on a cluster as they do in a thread."""

from pathlib import Path

from wikiedits.months import Month
from wikiedits.pipeline import steps
from wikiedits.pipeline.drift_step import write_drift
from wikiedits.pipeline.results import Result
from wikiedits.settings import WikiSettings
from wikiedits.sources import Snapshot
from wikiedits.tasks.attempt import Attempt
from wikiedits.tasks.shell import gather, step, submit
from wikiedits.warehouse.previous import Previous

DRIFT_ORIGINS = 24  # measured together; memory grows with them


def features(attempt: Attempt, snapshot: Snapshot, after: object) -> list[Path]:
    work, shards = attempt.work(snapshot), range(len(snapshot.shards()))
    return gather(
        "Building features",
        (submit(tally_shard, after)(snapshot, shard, work) for shard in shards),
    )


def backtest_and_forecast(
    attempt: Attempt, snapshot: Snapshot, tallies: list[Path], origins: list[Month], after: object
) -> list[Result]:
    """One origin's refit is a later one's backtest, so each is fitted once."""
    work = attempt.work(snapshot)
    prior = attempt.wiki.prior and attempt.wiki.prior.absolute()  # a cluster works elsewhere
    pasts = {origin: steps.backtest_origins(tallies, origin) for origin in origins}
    purposes = {past: "backtest" for each in pasts.values() for past in each}
    purposes |= dict.fromkeys(origins, "refit")
    fitting = (
        submit(fit_models, after)(tallies, origin, work, prior, purpose)
        for origin, purpose in purposes.items()
    )
    fits = dict(zip(purposes, gather("Backtesting and refitting", fitting), strict=True))
    forecasting = (
        write_forecasts.submit(
            snapshot, origin, [fits[p] for p in past], fits[origin], attempt.wiki, work
        )
        for origin, past in pasts.items()
    )
    return gather("Forecasting", forecasting)


def drift(
    attempt: Attempt, snapshot: Snapshot, tallies: list[Path], results: list[Result], after: object
) -> list[Result]:
    previous = attempt.previous(snapshot)
    groups = (results[at : at + DRIFT_ORIGINS] for at in range(0, len(results), DRIFT_ORIGINS))
    measuring = (
        submit(measure_drift, after)(group, tallies, previous, attempt.wiki) for group in groups
    )
    return [result for group in gather("Measuring drift", measuring) for result in group]


@step("features {shard}")
def tally_shard(snapshot: Snapshot, shard: int, work: Path) -> Path:
    """Count one shard's edits by editor, day and month, which is all that features need."""
    return steps.tally_shard(snapshot, snapshot.shards()[shard], work)


@step("{purpose} {origin}")
def fit_models(
    tallies: list[Path], origin: Month, work: Path, prior: Path | None, purpose: str
) -> Path:
    """Fit every model on what was known at the origin, and predict its cohort."""
    return steps.forecast_origin(tallies, origin, work, prior)


@step("forecast {origin}")
def write_forecasts(
    snapshot: Snapshot,
    origin: Month,
    backtests: list[Path],
    refit: Path,
    wiki: WikiSettings,
    work: Path,
) -> Result:
    """Choose the model to publish by its backtests, and write its forecasts and lists."""
    return steps.write_forecasts(snapshot, origin, backtests, refit, wiki, work)


@step("drift {results[0].origin}")
def measure_drift(
    results: list[Result], tallies: list[Path], previous: Previous, wiki: WikiSettings
) -> list[Result]:
    """Compare the cohort, the forecasts and their accuracy with the wiki's own past."""
    write_drift(results, tallies, previous.community, wiki, previous.newly_excluded)
    return results
