"""The monthly flow, and the same for a range of past origins."""

from typing import Annotated

from prefect import flow
from pydantic import Field

from wikiedits.months import Month
from wikiedits.pipeline.summary import Summary
from wikiedits.sources import Snapshot
from wikiedits.tasks import forecasting, pulling, validating
from wikiedits.tasks.attempt import Attempt, attempt_at
from wikiedits.tasks.publishing import publish, report
from wikiedits.tasks.shell import ConfiguredTaskRunner, rename_run

Wiki = Annotated[str, Field(description="The name of a [wikis.NAME] table in wikiedits.toml.")]


@flow(name="monthly-forecast", flow_run_name="{wiki}", task_runner=ConfiguredTaskRunner())
def monthly_forecast(
    wiki: Wiki,
    origin: Annotated[
        str | None,
        Field(description="YYYY-MM. By default, the first month that is not covered in full."),
    ] = None,
    poll: Annotated[
        bool,
        Field(description="With no origin: forecast only new origins, including any missed."),
    ] = False,
) -> Summary | None:
    """Forecast each editor's next five months from the wiki's newest snapshot."""
    with attempt_at(wiki) as attempt:
        if not poll or origin:
            snapshot = pulling.pull_snapshot(attempt)
            return forecast(attempt, snapshot, pulling.chosen_origins(snapshot, origin, origin))
        if not pulling.has_this_month(attempt):
            snapshot = pulling.pull_snapshot(attempt)
            if origins := pulling.new_origins(attempt, snapshot):
                return forecast(attempt, snapshot, origins)
        rename_run(f"{wiki}: nothing new")
        attempt.finish(None, "unchanged")
        return None


@flow(name="backfill", flow_run_name="{wiki} {first} to {last}", task_runner=ConfiguredTaskRunner())
def backfill(
    wiki: Wiki,
    first: Annotated[str, Field(description="The first origin, as YYYY-MM.")],
    last: Annotated[str, Field(description="The last origin, as YYYY-MM.")],
) -> Summary:
    """Make the forecasts that would have been made at past origins, reading the source once."""
    with attempt_at(wiki) as attempt:
        snapshot = pulling.pull_snapshot(attempt)
        origins = pulling.chosen_origins(snapshot, first, last)
        return forecast(attempt, snapshot, origins, backfilling=True)


def forecast(
    attempt: Attempt, snapshot: Snapshot, origins: list[Month], backfilling: bool = False
) -> Summary:
    """Everything after the pull. No origin is published until all have passed every gate."""
    attempt.aim(origins, snapshot.checksum)
    sound = validating.edits(attempt, snapshot, origins)
    tallies = forecasting.features(attempt, snapshot, after=sound)
    plausible = validating.history(attempt, snapshot, tallies, origins)
    sensible = validating.features(attempt, snapshot, tallies, origins, after=plausible)
    results = forecasting.backtest_and_forecast(attempt, snapshot, tallies, origins, after=sensible)
    possible = validating.forecasts(attempt, snapshot, tallies, results)
    results = forecasting.drift(attempt, snapshot, tallies, results, after=possible)
    sound_until = validating.later_months(attempt, snapshot, tallies, origins)
    outcomes = [publish(attempt, snapshot, result, sound_until, backfilling) for result in results]
    return report(attempt, snapshot, results[-1], outcomes)
