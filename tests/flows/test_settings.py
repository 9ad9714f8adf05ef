import re
from pathlib import Path

import pytest

from wikiedits.errors import UsageError
from wikiedits.settings import Settings, WikiSettings, load_settings
from wikiedits.settings.wiki import name_after

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_text(text):
        Path("wikiedits.toml").write_text(text)
        return load_settings()

    return from_text


def test_the_environment_overrules_the_file(load, monkeypatch):
    monkeypatch.setenv("WIKIEDITS_CONTACT", "environment@example.org")
    monkeypatch.setenv("WIKIEDITS_DASK_ADDRESS", "")
    settings = load('contact = "file@example.org"\nschedule = "0 1 * * *"')
    assert (settings.contact, settings.schedule) == ("environment@example.org", "0 1 * * *")
    assert settings.dask_address is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('shedule = "x"', "unknown key, 'shedule'. Did you mean 'schedule'?"),
        ('[wikis.a]\nsource = "x"\nexlude = []', "'wikis.a.exlude'. Did you mean 'exclude'?"),
        ("[wikis.a]\nmodel = 'pooled'", "'wikis.a.source' cannot be used"),
        ('[wikis.a]\nsource = "x"\nshrinkage_tolerance = 5', "'wikis.a.shrinkage_tolerance'"),
        ('[wikis."../up"]\nsource = "x"', "'../up' cannot name a wiki"),
        ('[wikis.a]\nsource = ""', "'wikis.a.source' cannot be used: it is empty"),
        ("[wikis.a", "wikiedits.toml cannot be read"),
        ('database_url = ["hunter2"]', "'database_url' cannot be used"),
    ],
)
def test_a_faulty_setting_is_refused_by_name(load, text, complaint):
    with pytest.raises(UsageError, match=re.escape(complaint)) as refusal:
        load(text)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["..", "../x", "a/b", "/etc", "a\\b", ".hidden", "a\n", "x" * 81])
def test_a_name_cannot_lead_out_of_the_home(name):
    with pytest.raises(UsageError, match="cannot name a wiki"):
        Settings().choose_wiki("history.csv", name)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("histories/emacswiki.csv.gz", "emacswiki"),
        ("my history.parquet", "my_history"),
        ("2026-07.simplewiki.all-time.tsv.bz2", "simplewiki"),
        ("simplewiki-20260801-stub-meta-history.xml.gz", "simplewiki"),
        ("https://user:secret@example.org/w/api.php", "example.org"),
        ("https://example.org/de/api.php", "example.org_de"),
        ("https://example.org/exports/handbook.xml.7z?token=secret", "handbook"),
    ],
)
def test_a_wiki_is_named_after_its_source(source, name):
    assert name_after(source) == name


def test_the_command_line_adds_to_a_configured_wiki(load):
    settings = load('[wikis.ours]\nsource = "a.csv"\nexclude = ["Bot"]')
    expected = ("ours", WikiSettings(source="a.csv", exclude=("Bot",), date_format="%d"))
    assert settings.choose_wiki("ours", date_format="%d") == expected
    assert settings.choose_wiki("a.csv", date_format="%d") == expected
    assert settings.choose_wiki("b.csv", "ours")[1] == WikiSettings(
        source="b.csv", exclude=("Bot",)
    )


def test_accounts_may_be_given_alone_or_as_numbers(load):
    wiki = load('[wikis.a]\nsource = "x"\ninclude = "Talbot"\nexclude = [12, "Ada"]').wikis["a"]
    assert (wiki.include, wiki.exclude) == (("Talbot",), ("12", "Ada"))


def test_a_misspelled_keyword_is_not_blamed_on_the_file():
    with pytest.raises(UsageError, match=r"^The call .* Did you mean 'columns'"):
        Settings().choose_wiki("history.csv", colums={})


def test_the_example_file_loads(load):
    example = (ROOT / "deploy" / "wikiedits.example.toml").read_text()
    assert list(load(example).wikis) == ["simplewiki", "handbook"]


def test_the_manual_lists_every_setting_and_no_other():
    page = (ROOT / "docs" / "configuration.md").read_text()
    documented = set(re.findall(r"^\| `([a-z_]+)` \|", page, re.MULTILINE))
    assert documented == {*Settings.model_fields, *WikiSettings.model_fields} - {"wikis"}


def test_an_option_adds_to_the_configured_accounts():
    settings = Settings(wikis={"wiki": {"source": "a.csv", "exclude": ["Ada"]}})
    assert settings.choose_wiki("wiki", exclude=["Bo"])[1].exclude == ("Ada", "Bo")
