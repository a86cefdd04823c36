import ast

from tests.conftest import ROOT

# A folder may import from those on later lines.
LAYERS = [
    {"__main__", "__init__"},
    {"cli"},
    {"api"},
    {"report"},
    {"research"},
    {"learner", "broker"},
    {"market", "jit"},
    {"settings"},
    {"errors", "folders"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def test_imports_run_one_way():
    package, backwards = ROOT / "tdsignal", []
    for source in package.rglob("*.py"):
        own = source.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tdsignal."):
                other = node.module.split(".")[1]
                if other != own and DEPTH[other] <= DEPTH[own]:
                    backwards.append(f"{source.name} imports {node.module}")
    assert backwards == []
