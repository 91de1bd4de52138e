"""Runs each page's `python` and `sh` examples in order, in an empty folder."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from matplotlib import pyplot

from support import BIN

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each one's language and code, after enough blank lines to keep the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    for found in EXAMPLE.finditer(text):
        indent, language, code = found.groups()
        code = "".join(line.removeprefix(indent) for line in code.splitlines(keepends=True))
        yield language, "\n" * text.count("\n", 0, found.start(3)) + code


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    pyplot.switch_backend("agg")
    names = {"__name__": "__main__"}  # shared by the examples of a page
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            done = subprocess.run(
                ["bash", "-euc", code], capture_output=True, text=True, input="", timeout=600
            )
            assert done.returncode == 0, f"{code.strip()}\n{done.stderr}"
    pyplot.close("all")


def test_only_python_and_sh_are_run(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```console\na\n```\n```sh\nb\n```\n```text\nc\n```\n  ```python\n  d\n  ```\n")
    assert list(examples(page)) == [("sh", "\n" * 4 + "b\n"), ("python", "\n" * 10 + "d\n")]
