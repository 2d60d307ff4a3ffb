"""The package against the C++ headers, its stubs, and its manual."""

import ast
import importlib.metadata
import inspect
import re
import subprocess
import sys
import typing
from pathlib import Path
from typing import Any

import clvox
import pytest
from clvox import _core
from support import ROOT

PACKAGE = Path(clvox.__file__).parent
PUBLIC: list[str] = vars(clvox)["__all__"]
HEADERS = "\n".join(
    re.sub(r"//.*", "", path.read_text())
    for folder in ("filters", "tomo", "expr")
    for path in sorted((ROOT / "include/clvox" / folder).glob("*.hpp"))
)
DECLARATIONS = re.findall(r"^CLVOX_API [\w:<>, ]+ (\w+)\(([^;]*)\);", HEADERS, re.MULTILINE)
FUNCTIONS = dict(DECLARATIONS)  # Of overloads, the last.
STRUCTS = dict(re.findall(r"^struct (\w+) \{(.*?)^\};", HEADERS, re.MULTILINE | re.DOTALL))
CLASSES = dict(re.findall(r"^class CLVOX_API (\w+).*?public:(.*?)^ (?:private|protected):", HEADERS, re.M | re.S))

# What Python spells in its own way, and the host's versions of what kernels do.
OTHERWISE = {"assign", "assign_all", "cast", "evaluate_all", "to_csv"}
ON_THE_HOST = {"evaluate_on_host", "normal_at", "philox", "poisson_at", "uniform_at"}
# Options of a shared struct that mean nothing to these functions.
UNUSED = {
    "binary_closing": {"background_value"},
    "binary_dilate": {"background_value", "thin_is_border"},
    "binary_erode": {"thin_is_border"},
    "binary_opening": {"thin_is_border"},
    "binary_white_top_hat": {"thin_is_border"},
    "dilate": {"thin_is_border"},
    "erode": {"thin_is_border"},
    "field_of_view": set(clvox.FdkOptions.__annotations__) - {"plain"},
    "maximum_projection": {"rounding"},
    "shrink": {"halves_up"},
    # Only the command and C++ keep a solver's state in a file.
    **{solver: {"checkpoint"} for solver in ("cgls", "os_sart", "sirt", "tv_least_squares")},
}
RENAMED = {"Geometry.size": "__len__", "Geometry.matrix": "matrices"}


def members_of(struct: str) -> list[str]:
    return re.findall(r"(\w+)(?:\{[^;]*\})?;", STRUCTS[struct])


def keywords_of(function: Any) -> set[str]:
    names = set(inspect.signature(function).parameters)
    if "options" in names:
        names |= typing.get_args(function.__annotations__["options"])[0].__annotations__.keys()
    return names


def test_the_headers_were_read() -> None:
    assert len(DECLARATIONS) == len(re.findall(r"^CLVOX_API (?!Expr operator)", HEADERS, re.MULTILINE)) > 100
    assert {"Projector", "Drr", "FdkAccumulator", "Geometry", "Transform"} < CLASSES.keys()


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - OTHERWISE - ON_THE_HOST))
def test_each_cpp_function_is_there_with_all_its_options(name: str) -> None:
    keywords = keywords_of(getattr(clvox, name)) | UNUSED.get(name, set())
    for options in re.findall(r"const (\w+Options)&", FUNCTIONS[name]):
        assert set(members_of(options)) <= keywords
    if "Expr" not in FUNCTIONS[name]:
        assert set(re.findall(r"& (\w+)", FUNCTIONS[name])) - {"options", "call"} <= keywords


@pytest.mark.parametrize("name", sorted(CLASSES.keys() - {"Expr"}))
def test_each_cpp_class_is_there_with_its_methods(name: str) -> None:
    ours = getattr(clvox, name)
    given_to_init = {"domain", "geometry", "options", "range"}
    for method in set(re.findall(r"^  [\w:<>,& ]+ (\w+)\(", CLASSES[name], re.MULTILINE)) - {name} - given_to_init:
        assert hasattr(ours, RENAMED.get(f"{name}.{method}", method)), method
    for options in re.findall(r"const (\w+Options)&", CLASSES[name]):
        assert set(members_of(options)) <= keywords_of(ours.__init__)


@pytest.mark.parametrize("name", sorted(STRUCTS.keys() & set(PUBLIC) - {"LabelTable"}))  # That is a sequence.
def test_each_struct_has_the_members_of_cpp(name: str) -> None:
    assert set(members_of(name)) - {"checkpoint"} <= getattr(clvox, name).__annotations__.keys()


def test_everything_public_is_documented_and_annotated() -> None:
    public = [getattr(clvox, name) for name in PUBLIC]
    classes = [item for item in public if inspect.isclass(item) and item.__module__.startswith("clvox")]
    functions = [item for item in public if inspect.isfunction(item)]
    for owner in classes:
        assert owner.__doc__ and not owner.__doc__.startswith(owner.__name__ + "("), owner
        members = [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
        functions += [f for member in members if inspect.isfunction(f := getattr(member, "fget", member))]
    assert len(functions) > 150
    for function in functions:
        parameters = inspect.signature(function).parameters.keys() - {"self"}
        assert function.__doc__ and function.__annotations__.keys() == parameters | {"return"}, function


def test_the_stub_has_what_the_compiled_module_has() -> None:
    def declared(node: Any) -> set[str]:
        names = {getattr(item, "name", None) or getattr(getattr(item, "target", None), "id", "_") for item in node.body}
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse((PACKAGE / "_core.pyi").read_text())
    assert (PACKAGE / "py.typed").exists()
    for node in [stub, *(item for item in stub.body if isinstance(item, ast.ClassDef))]:
        compiled = getattr(_core, node.name) if isinstance(node, ast.ClassDef) else _core
        assert declared(node) == {name for name in vars(compiled) if not name.startswith("_")}


def test_mypy_accepts_the_package_and_these_tests(tmp_path: Path) -> None:
    """Only tests with annotations are checked. Their `type: ignore` comments are the wrong calls that it must find."""
    (tmp_path / "clvox").mkdir()
    for source in [*PACKAGE.glob("*.py"), *PACKAGE.glob("*.pyi")]:
        (tmp_path / "clvox" / source.name).write_bytes(source.read_bytes())  # It passes over site-packages.
    annotated = [path for path in (ROOT / "tests/python").glob("*.py") if ") -> " in path.read_text()]
    sources = ["clvox", *annotated, ROOT / "python/write_filters.py"]
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file",
        ROOT / "pyproject.toml",
        "--cache-dir=/dev/null",
        *sources,
    ]
    done = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_version_is_cmakes() -> None:
    assert clvox.__version__ == importlib.metadata.version("clvox")


@pytest.mark.parametrize("page", ["docs/python.md", "docs/series.md", "docs/registration.md", "README.md"])
def test_the_snippets_run(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    snippets = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    if not snippets and page == "README.md":
        pytest.skip("README.md has no Python")
    assert snippets
    monkeypatch.chdir(tmp_path)
    names: dict[str, Any] = {}
    for snippet in snippets:
        exec(compile(snippet, page, "exec"), names)
