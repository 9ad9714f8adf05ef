"""The files under WIKIEDITS_HOME.

format                     the version of this layout
prefect/                   Prefect's database and log
reports/                   one page per published run, and an index
wikis/NAME/store/          snapshots, as `wikiedits.sources` keeps them
wikis/NAME/work/KEY/       finished steps, which a rerun reuses
wikis/NAME/alerts.json     what the operator has already been told
wikis/NAME/seen.json       the alarms that the operator has acknowledged
wikis/NAME/lock            held by whoever is working on the wiki
"""

import hashlib
import json
import shutil
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import wikiedits
from wikiedits.errors import UsageError
from wikiedits.files import written_whole
from wikiedits.settings import Settings, WikiSettings, load_settings

FORMAT_VERSION = 1


def open_home(settings: Settings | None = None) -> Settings:
    """Create the home, or refuse it untouched if a newer version wrote it."""
    settings = settings or load_settings()
    marker = settings.home / "format"
    if not marker.exists():
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)  # it names who may be leaving
        with written_whole(marker) as draft:
            draft.write_text(f"{FORMAT_VERSION}\n")
    elif (found := marker.read_text().strip()) != str(FORMAT_VERSION):
        raise UsageError(
            f"{settings.home} has format {found[:20]!r}, and this wikiedits reads format "
            f"{FORMAT_VERSION}. Upgrade wikiedits, or set WIKIEDITS_HOME to another folder."
        )
    return settings


def reports_folder(settings: Settings) -> Path:
    return settings.home / "reports"


@cache
def code_version() -> str:
    """The release, and a digest of the code and data files that results depend on."""
    package, digest = Path(wikiedits.__file__).parent, hashlib.sha256()
    shaping = ("evaluation", "features", "models", "pipeline", "metrics.py", "months.py")
    for path in sorted(package.rglob("*.*")):
        if path.relative_to(package).parts[0] in shaping and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return f"{version('wikiedits')}+{digest.hexdigest()[:12]}"


@dataclass(frozen=True)
class WikiFolder:
    path: Path

    @classmethod
    def of(cls, settings: Settings, wiki: str) -> "WikiFolder":
        return cls(settings.home / "wikis" / wiki)

    @property
    def store(self) -> Path:
        return self.path / "store"

    @property
    def alerts(self) -> Path:
        return self.path / "alerts.json"

    @property
    def seen(self) -> Path:
        return self.path / "seen.json"

    def work(self, checksum: str, wiki: WikiSettings) -> Path:
        """Named after all that a step's output depends on, so nothing stale can be found there."""
        key = f"{checksum} {result_settings(wiki)} {code_version()}"
        return self.path / "work" / hashlib.sha256(key.encode()).hexdigest()[:32]

    def clear_work(self, keep: Path | None = None) -> None:
        for folder in list(self.path.glob("work/*")):
            if folder != keep:
                shutil.rmtree(folder)


def result_settings(wiki: WikiSettings) -> str:
    """The settings that affect a result. The source's own are in the snapshot's checksum."""
    prior = wiki.prior and hashlib.sha256(wiki.prior.read_bytes()).hexdigest()
    return json.dumps(wiki.model_dump(include={"model", "drift_sensitivity"}) | {"prior": prior})
