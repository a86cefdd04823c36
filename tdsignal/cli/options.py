"""Flags that commands share. Those for settings derive from their declaration."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

import tdsignal
from tdsignal.settings import SPECS, plain
from tdsignal.settings.values import PATH, SWITCH

Function = TypeVar("Function", bound=Callable[..., Any])

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
)
config_option = click.option(
    "--config", type=click.Path(path_type=Path), help="A YAML file of settings. Flags beat it."
)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


output_options = _together(
    click.option("--out", type=click.Path(), metavar="DIR", help="Save CSV files and report.html."),
    click.option(
        "--overwrite", is_flag=True, help="Replace what else --out holds under our names."
    ),
    click.option("--open", "browse", is_flag=True, help="Show report.html in the browser."),
    json_option,
)
search_options = _together(
    click.argument("config", metavar="FILE", type=click.Path()),
    click.option("--jobs", type=int, metavar="N", help="Threads to use. [every core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster: tcp://host:8786."),
)


class SettingOption(click.Option):
    """A setting's flag. Its text goes to the API unread, so both give the same errors."""

    def __init__(self, declarations: list[str], setting: str, **attributes: Any) -> None:
        spec = SPECS[setting]
        self.group, self.words = spec.group, spec.kind.choices
        default = spec.unset if spec.default is None else plain(spec.default)
        if spec.kind is SWITCH:
            attributes |= {"is_flag": True, "default": None, "help": spec.help}
        else:
            attributes |= {"metavar": spec.kind.metavar, "help": f"{spec.help} [{default}]"}
        if spec.kind is PATH:
            attributes["type"] = click.Path(readable=False)
        elif self.words:
            attributes["shell_complete"] = self.complete
        super().__init__(declarations, **attributes)

    def complete(self, context: click.Context, option: click.Parameter, begun: str) -> list[str]:
        return [word for word in self.words if word.startswith(begun)]


def setting_options(names: Iterable[str] = SPECS) -> Callable[[Function], Function]:
    """Add the flags of these settings. Pass what they collect through `given`."""
    return _together(
        *(click.option("--" + n.replace("_", "-"), cls=SettingOption, setting=n) for n in names)
    )


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The settings that were typed."""
    return {name: value for name, value in flags.items() if value is not None}


def run_and_show(command: str, as_json: bool, browse: bool, **flags: Any) -> None:
    """Call the API's function of this name, and print its result."""
    if browse and not flags["out"]:
        raise tdsignal.SettingsError("--open shows the report that --out saves: add --out DIR.")
    result = getattr(tdsignal, command)(**given(flags))

    from tdsignal.report.terminal import parts

    if as_json:
        parts.show_json(result.summary)
    else:
        parts.show(result)
    if flags["out"]:
        saved = (name for name in result.files if Path(flags["out"], name).exists())
        click.echo(f"Saved in {flags['out']}: {', '.join(saved)}", err=True)
    if browse:
        import webbrowser

        webbrowser.open(Path(flags["out"], "report.html").resolve().as_uri())


class Command(click.Command):
    """A command whose help lists the settings by group."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if line := parameter.get_help_record(ctx):
                group = getattr(parameter, "group", "Options")
                sections.setdefault(group[0].upper() + group[1:], []).append(line)
        for title, lines in sections.items():
            with formatter.section(title):
                formatter.write_dl(lines, col_max=28)
