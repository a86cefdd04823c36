from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tdsignal import SettingsError
from tdsignal.settings import Distance, Hours, resolve
from tdsignal.settings.files import read_settings, settings_yaml

CLEAN = "# für später\nsymbol: 0700\npolicy: off\nlearning_rate: 4e-4\ntrade_hours: 8:00-17:00\n"
MEANT = {
    "symbol": "0700",
    "policy": "off",
    "learning_rate": 0.0004,
    "trade_hours": Hours(480, 1020),
}


def read(content):
    Path("c.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(Path("c.yaml"))[0]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("learning_rate: ", "Learning-Rate:\t"),
        "---\n" + CLEAN,
        CLEAN.replace(": ", ":\xa0"),
    ],
)
def test_a_file_as_people_save_it(content):
    assert read(content) == MEANT


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: 1\nalhpa: 0.1", "line 2: Unknown setting 'alhpa'. Did you mean alpha"),
        ("seed: 1\n\nseed: 2", "line 3: seed is a duplicate of line 1"),
        ("seed: 1\nSeed: 2", "line 2: seed is a duplicate of line 1"),
        ("alpha: [0.1, 0.2]", "line 1: alpha takes one value"),
        ("seed: 1\nalpha: .nan", "line 2: alpha must be"),
        ("seed: [1\nalpha: 2", "line 2 is not valid YAML"),
        ("- 1", "name: value"),
        ("", "holds no settings"),
        ("format: 2", "upgrade tdsignal"),
        ("a: " + "[" * 5000, "goes past"),
        ("a: &a [*a]", "goes past"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 30}]\n" for n in range(6)),
            "goes past",
        ),
        ("#" * 300_000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_their_fault(content, message):
    with pytest.raises(SettingsError, match=message):
        read(content)


def test_paths_start_at_the_files_folder():
    Path("deep").mkdir()
    Path("deep/c.yaml").write_text("data: ../bars.csv")
    assert read_settings(Path("deep/c.yaml"))[0]["data"].resolve() == Path("bars.csv").resolve()


def test_written_settings_read_back():
    layer = MEANT | {"stop_loss": Distance(2, "atr"), "data": Path("é #1.csv").resolve()}
    chosen = resolve(layer, {"instruments": {"0700": {"swap_long": Distance(-1.5, "%")}}})
    assert resolve(read(settings_yaml(vars(chosen)))) == chosen


def test_a_format_1_config_opens_whole():
    saved = read_settings(Path(__file__).with_name("format_1.yaml"))[0]
    chosen = resolve(saved)
    assert (chosen.sample, chosen.seed, chosen.stop_loss) == (True, 3, Distance(2, "atr"))
    assert chosen.instruments["EURUSD"]["swap_long"] == Distance(-0.3)


PIECES = [
    *"\n\n :-[]{},&*!|>?'\"#%@\t",
    ": ",
    "seed",
    "instruments",
    "format",
    "a",
    "1",
    "<<",
    "!!int ",
]


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.binary(max_size=30))
def test_any_file_gives_settings_or_one_clear_error(content):
    try:
        resolve(read(content))
    except SettingsError as error:
        assert "c.yaml" in str(error)
