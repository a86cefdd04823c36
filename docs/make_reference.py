"""Write docs/settings.md from the settings' declaration:  python docs/make_reference.py"""

from pathlib import Path

from tdsignal.settings import SPECS, names_in, plain
from tdsignal.settings.declared import PRESETS

INTRODUCTION = """\
# Settings

<!-- Written by make_reference.py from tdsignal/settings/declared.py. -->

One name serves as flag (`--stop-loss`), YAML key, Python keyword and CSV column (`stop_loss`).
Flags and keywords beat a `--config` file, and the file beats the preset. Paths in a file are
relative to it. `none` switches off a setting that can be off.

Give one of `data`, `data_dir` and `sample`, and one setting of the size group. A higher layer's
choice replaces a lower one's.

Values under `instruments: {GBPUSD: {spread: 1.2}}` replace that [instrument's
defaults](broker.md) and apply to no other symbol. A saved config.yaml keeps them there.

A settings file may be 256 kB, 8 levels deep and 100,000 values long. `format: 1` names its version.
"""


def reference():
    lines = [INTRODUCTION]
    for group in dict.fromkeys(spec.group for spec in SPECS.values()):
        lines += [f"## {group[0].upper()}{group[1:]}", ""]
        lines += ["| name | default | meaning | takes |", "|---|---|---|---|"]
        for name in names_in(group):
            spec = SPECS[name]
            default = spec.unset if spec.default is None else f"`{plain(spec.default)}`"
            if name in PRESETS["article"]:
                default += f" (article: `{plain(PRESETS['article'][name])}`)"
            lines.append(f"| `{name}` | {default} | {spec.help} | {spec.kind.expects} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(reference(), "utf-8")
