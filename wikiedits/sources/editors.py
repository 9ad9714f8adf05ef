"""Who counts as an editor: a registered, permanent, human account."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

IP_ADDRESS = (
    r"^(\d{1,3}\.){3}(\d{1,3}|xxx)$"  # the earliest wikis masked the last number
    r"|^([[:xdigit:]]{1,4}:){7}[[:xdigit:]]{1,4}$|^[[:xdigit:]:]*::[[:xdigit:]:.]*$"
)
IMPORTED_NAME = r"^[\w:-]+>"
TEMPORARY_NAME = r"^~\d{4}"
BOT_NAME = r"(?i)bot($|[^a-z])"  # Wikimedia's own rule, so that counts agree with theirs
# Accounts that MediaWiki reserves for its own scripts. They carry no bot flag.
SCRIPT_NAME = (
    r"^(MediaWiki default|ScriptImporter|Unknown user|(Conversion|Maintenance|Command line"
    r"|(Delete|Move) page|Template namespace initialisation) script)$"
)


def editor_digest(editor: str) -> str:
    """Stands for a forgotten editor, so that they can be kept out without being named."""
    return hashlib.sha256(editor.encode()).hexdigest()


def is_forgotten(editors: pa.Array, digests: Collection[str]) -> pa.Array:
    return pc.is_in(editors, pa.array(_forgotten_among(editors, digests), pa.string()))


def _forgotten_among(editors: pa.Array, digests: Collection[str]) -> list[str]:
    distinct = pc.unique(editors).drop_null().to_pylist() if digests else []
    return [editor for editor in distinct if editor_digest(editor) in digests]


@dataclass(frozen=True)
class EditorRules:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    forgotten: frozenset[str] = frozenset()

    def keep_editors(self, rows: pa.Table) -> tuple[pa.Table, Counter[str]]:
        """The rows made by editors, and how many of the others were left out for each reason.

        Besides `editor`, which is null where there is no account, it uses whichever of `name`
        and the flags `anonymous`, `temporary`, `bot` and `forgotten` the source has.
        """
        editors = _Authors(rows["editor"])
        names = _Authors(rows["name"]) if "name" in rows.column_names else editors

        def flagged(flag: str) -> np.ndarray:
            if flag not in rows.column_names:
                return np.zeros(len(rows), bool)
            return np.asarray(rows[flag].fill_null(False))

        def listed(entries: tuple[str, ...]) -> np.ndarray:
            return np.asarray(editors.among(entries) | names.among(entries))

        no_account, nameless = editors.missing(), names.missing()
        erased = editors.among(_forgotten_among(editors.column, self.forgotten))
        is_address = names.match(IP_ADDRESS) | editors.match(IP_ADDRESS)
        not_vouched_for = ~listed(self.include)
        reasons = {
            "forgotten": erased | flagged("forgotten"),
            "hidden": no_account & nameless & ~flagged("anonymous"),
            "imported": names.match(IMPORTED_NAME) & (no_account | not_vouched_for),
            "anonymous": no_account | flagged("anonymous") | is_address,
            "exclude list": listed(self.exclude),
            "temporary": (flagged("temporary") | names.match(TEMPORARY_NAME)) & not_vouched_for,
            "bot": (flagged("bot") | names.match(f"{SCRIPT_NAME}|{BOT_NAME}")) & not_vouched_for,
        }
        kept = np.ones(len(rows), bool)
        excluded: Counter[str] = Counter()
        for reason, applies in reasons.items():
            excluded[reason] = int(np.count_nonzero(applies & kept))
            kept &= ~applies
        return (rows if kept.all() else rows.filter(kept)), +excluded


class _Authors:
    """Answers questions about a column of ids or names, with a flag for each row."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        self.column = column

    def missing(self) -> np.ndarray:
        return np.asarray(self.column.is_null())

    def among(self, entries: Collection[str]) -> np.ndarray:
        if not entries:
            return np.zeros(len(self.column), bool)
        return np.asarray(pc.is_in(self.column, pa.array(entries, pa.string())))

    def match(self, pattern: str) -> np.ndarray:
        unusual, codes = self._unusual
        fits = np.asarray(pc.match_substring_regex(unusual, pattern).fill_null(False))
        return np.asarray(fits[codes]) if fits.any() else np.zeros(len(codes), bool)

    @cached_property
    def _unusual(self) -> tuple[pa.Array, np.ndarray]:
        """The distinct values, null where no pattern above can fit, and each row's place."""
        encoded = self.column.combine_chunks().dictionary_encode(null_encoding="encode")
        telltale = pc.match_substring_regex(encoded.dictionary, r"(?i)[.:>~ ]|bot|script")
        return pc.if_else(telltale, encoded.dictionary, None), encoded.indices.to_numpy()
