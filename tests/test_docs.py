"""The manual's offline commands run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
import shutil

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        *(f"docs/{name}.md" for name in ("commands", "sweeps", "validation")),
    ],
)
def test_the_offline_commands_run(run, page):
    shutil.copytree(ROOT / "configs", "configs")
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [
        shlex.split(line.split("&& python -m ")[-1]) for line in lines if "# needs" not in line
    ]
    ours = [command for command in commands if command[0] != "pytest"]
    assert ours
    for program, *arguments in ours:
        if program == "python":
            runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
        else:
            assert program == "tdsignal" and run(*arguments).stdout


def test_the_python_example_runs(capsys):
    (example,) = blocks("docs/commands.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.count("Verdict") == 1


def test_the_settings_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    saved = (ROOT / "docs/settings.md").read_text("utf-8")
    assert saved == reference, "run python docs/make_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
