import random

import pytest

from droidtf.config.reader import find_config, read_config
from droidtf.core.errors import InputError
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from tests.support import FIXTURES

VERSION_1 = FIXTURES / "config" / "droidtf-v1.toml"


def test_version_1_stays_readable():
    config = read_config(VERSION_1)
    frozen, downloaded = config.models
    assert (frozen.name, frozen.file, frozen.location.line) == ("frozen.pb", None, 4)
    assert list(map(str, frozen.feeds + frozen.reads + frozen.releases)) == [
        "input_x:int32:1x20",
        "keep_prob:float32",
        "predictions:int32",
        "tensorflow-android:1.4.0",
    ]
    assert downloaded.file == VERSION_1.parent / "downloads" / "large.tflite"
    assert (len(downloaded.releases), downloaded.variants) == (2, ("paid",))
    assert config.severities == {"no-64-bit": Severity.ERROR}
    (ignore,) = config.ignores
    assert (ignore.rule, ignore.subject, ignore.path) == ("abi-gap", "libvendor*", "lib/armeabi-v7a")
    assert (ignore.variants, ignore.location.line) == (("*Release",), 19)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    file = tmp_path / "droidtf.toml"
    text = VERSION_1.read_text().replace("It is loaded", "只在检查之后加载")
    file.write_bytes(text.encode())
    expected = read_config(file)
    file.write_bytes(text.replace("\n", "\r\n").replace("downloads/", "downloads\\\\").encode(encoding))
    assert read_config(file) == expected


def test_an_empty_file_changes_nothing(tmp_path):
    (file := tmp_path / "droidtf.toml").touch()
    assert replace(read_config(file), path=None) == read_config(None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\n[future]", "is of version 2, and this droidtf reads up to 1; upgrade"),
        ('version = "1"', "`version` must be a whole number"),
        ("[[models]]", "unknown key `models`; did you mean `model`?"),
        (
            '\n[[model]]\nname = "a"\nread = []',
            r"toml:2: \[\[model\]\]: unknown key `read`; did you mean `reads`",
        ),
        ('model = [{name = "a"}, {colour = 1}]', "number 2: unknown key `colour`; the keys are name, file"),
        ('[model]\nname = "a"', "double brackets"),
        ("[[model]]", "needs `name`"),
        ('[[model]]\nname = "a"\nreads = ["y"]', "`reads`: `y` names no tensor and dtype"),
        ('[[model]]\nname = "a"\nfeeds = [1]', "`feeds` must be a list of texts"),
        ('[[model]]\nname = "a"\nruntime = "torch:1"', "not a known runtime"),
        ('[[model]]\nfile = "models\\x.pb"', "write paths with /"),
        ('[[ignore]]\nrule = "abi-gap"', "needs a reason"),
        ('[[ignore]]\nrule = "abi-gap"\nreason = " "', "needs a reason"),
        ('[[ignore]]\nreason = "x"', "`rule` is required"),
        ('[[ignore]]\nrule = "abi_gap"\nreason = "x"', "unknown rule `abi_gap`; did you mean `abi-gap`"),
        ('[severity]\nabi-gap = "off"', "turns a rule off"),
        ('[severity]\nunchecked-use = "error"', "has no severity"),
        ('severity = "error"', "must be a table"),
        ("version =\u00a01", "special spaces"),
        ("[[model]\n", "not valid TOML.*line 1"),
        pytest.param("a = " + "[" * 5000, "nested too deeply|not valid TOML", id="deep"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (file := tmp_path / "droidtf.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_config(file)


def test_the_nearest_file_above_the_input_wins_over_the_current_folder(tmp_path, monkeypatch):
    for folder in ("here", "project/app/build"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    for folder in ("here", "project", "project/app"):
        (tmp_path / folder / "droidtf.toml").touch()
        assert find_config("../project/app/build/app.apk").samefile(tmp_path / folder / "droidtf.toml")


def test_a_mutated_file_gives_a_config_or_an_input_error(tmp_path):
    generator, file, outcomes = random.Random(1), tmp_path / "droidtf.toml", set()
    for _ in range(400):
        lines = VERSION_1.read_text().splitlines()
        position = generator.randrange(len(lines))
        value = generator.choice(["1", "[]", "{}", "[[]]", "true", '""', '"\\u0000"', "1979-05-27", "[{}]"])
        lines[position] = generator.choice([f"{lines[position].partition('=')[0]}= {value}", "", *lines])
        file.write_text("\n".join(lines))
        try:
            outcomes.add(read_config(file).path)
        except InputError:
            outcomes.add(None)
    assert outcomes == {file, None}
