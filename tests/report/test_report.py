import sys
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import epicore
from epicore import InputError, Result
from epicore.cli.main import main
from epicore.data.genome import lay_out
from support import command, launch

ODD_NAMES = ["<script>alert(1)</script>", r"$\frac$", "a&b$x$", "基因", "bell\a", "x" * 300]
FEW = {"permutations": 19}
GA = {"search": "ga", "generations": 5, "population": 20}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.plots = set(), "", []
        self.feed(source if isinstance(source, str) else source.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            svg = b64decode(dict(attributes)["src"].removeprefix("data:image/svg+xml;base64,"))
            self.plots.append([text.strip() for text in ElementTree.fromstring(svg).itertext()])

    def handle_data(self, text):
        self.text += text


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "study.bed"
    return path, epicore.simulate.snps(600, 30, heritability=0.3, output=path).planted_names


@pytest.fixture(scope="module")
def families():
    return epicore.simulate.sibpairs(60, lengths=[90, 70], loci=["1:30", "2:40"], genotypes=True)


@pytest.mark.parametrize(
    ("analysis", "options", "plots"),
    [
        ("rank", {"turf": True, **FEW}, "scores permutations"),
        ("scan", {"top": 2, **FEW}, "hits grids permutations"),
        ("scan", {"order": 3}, "hits"),
        ("mdr", {"order": "1-2", **FEW}, "orders grid1 grid2 graph permutations"),
        ("gp", {"population": 200, "top": 1, **FEW}, "grids progress permutations"),
        ("barcodes", {"order": "2-3", **FEW}, "odds_ratios permutations"),
        ("linkage", FEW, "map linkage permutations"),
        ("linkage", {"order": "2-3", "permutations": 0, **GA}, "ga2 ga3 linkage"),
        ("ibd", {}, "sharing pairs"),
    ],
)
def test_every_analysis_reports_and_plots_once_reopened(
    analysis, options, plots, made, families, tmp_path
):
    data = families if analysis in ("linkage", "ibd") else made[0]
    result = getattr(epicore, analysis)(data, report=tmp_path / "r.html", **options)
    page = Page(tmp_path / "r.html")
    assert len(page.plots) == len(plots.split())
    assert all(column in page.text for column in result)
    assert f"epicore.{analysis}(" in page.text

    result.save(tmp_path / "r.tsv")
    loaded = Result.load(tmp_path / "r.tsv")
    assert list(loaded.head(1).plot()) != []
    assert list(loaded.plot()) == plots.split()
    assert loaded.head(0).plot() == {}


def test_the_finding_is_honest(made, tmp_path):
    (path, (first, second)), report = made, tmp_path / "r.html"
    epicore.scan(path, top=1, report=report)
    assert f"{first} and {second} show the strongest interaction. This is sig" in Page(report).text
    epicore.scan(epicore.simulate.snps(600, 30, heritability=0).study, top=1, report=report)
    assert "This is not significant" in Page(report).text
    epicore.scan(path, top=1, permutations=9, report=report)
    assert "more permutations are needed (p_adj = 0.1)" in Page(report).text
    epicore.rank(path, report=report)
    assert "No permutations were run" in Page(report).text


def test_the_recorded_call_gives_the_same_table(made):
    result = epicore.scan(made[0], top=np.int64(3), chr=["1", "2", "3"], threads=1)
    assert repr(eval(result.provenance["command"])) == repr(result)


def test_a_grid_shows_its_counts(made):
    study = epicore.read(made[0], extract=made[1])
    axes = epicore.scan(study).plot()["grids"].axes[0]
    for text in axes.texts:
        across, down = map(int, text.get_position())
        y = study.y[([down, across] == study.X).all(axis=1)]
        assert text.get_text() == f"{y.sum():.0f} : {(1 - y).sum():.0f}"
    assert (len(axes.texts), axes.get_ylabel(), axes.get_xlabel()) == (9, *made[1])


def test_a_cluster_is_marked_at_its_extent(families):
    result = epicore.linkage(families, permutations=0)
    after = result.plot()["map"].axes[1]
    box, start = after.patches[0].get_bbox(), result.details["chromosomes"]["from"]
    edge = after.lines[0].get_xdata()[0]  # between the two chromosomes
    for n, (low, high) in enumerate([box.intervalx, box.intervaly], 1):
        offset = 0 if result[f"chr{n}"][0] == "1" else edge - start[1]
        assert (low - offset, high - offset) == pytest.approx(
            (result[f"from{n}"][0], result[f"to{n}"][0]), abs=1
        )


def test_factors_and_constant_sharing_plot():
    Z = np.random.default_rng(0).random((30, 5))
    Z[:, 3:] = 1
    assert "map" in epicore.linkage(Z, positions=[0, 5, 200, np.nan, np.nan]).plot()
    assert "map" in epicore.linkage(np.ones((5, 2))).plot()


def test_chromosomes_are_laid_end_to_end_in_their_natural_order():
    places, outline = lay_out(np.array(["10", "2", "X", "2", "10"]), np.array([9, 5, 1, 3, 4]), "")
    assert outline["names"] == ["2", "10", "X"]
    assert np.argsort(places).tolist() == [3, 1, 4, 0, 2]
    assert np.searchsorted(outline["edges"], places).tolist() == [2, 1, 3, 1, 2]


def test_a_wide_ranking_is_thinned_but_keeps_its_best():
    result = epicore.rank(epicore.simulate.snps(40, 30_000).study)
    assert len(result.details["scores"]) <= 10_000
    assert result.details["scores"][:50].tolist() == result["score"][:50].tolist()
    assert result.details["scores"].min() == pytest.approx(result["score"].min(), rel=0.05)


def test_an_empty_result_says_so(made, tmp_path):
    result = epicore.scan(made[0], max_p=1e-300, report=tmp_path / "r.html")
    assert len(result) == 0
    assert "Nothing met the criteria" in Page(tmp_path / "r.html").text
    assert "0 rows" in result._repr_html_()


@pytest.mark.parametrize("analysis", ["rank", "scan"])
def test_names_stay_text(analysis, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(3, size=(80, len(ODD_NAMES))), columns=ODD_NAMES)
    result = getattr(epicore, analysis)(X, np.arange(80) % 2, report=tmp_path / "r.html")
    report = Page(tmp_path / "r.html")
    for page in (report, Page(result._repr_html_())):
        assert "script" not in page.tags
        assert all(name in page.text for name in ODD_NAMES[:4])
    assert set(ODD_NAMES[1:3]) & {text for plot in report.plots for text in plot}
    assert analysis == "scan" or set(ODD_NAMES[1:4]) <= set(report.plots[0])


def test_the_command_writes_both_the_table_and_the_report(made, tmp_path, capsys):
    assert main(["rank", str(made[0]), "--report", str(tmp_path / "r.html")]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 31
    assert f"epicore rank {made[0]} --report" in Page(tmp_path / "r.html").text


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("--report absent/r.html", "not a folder"),
        ("--report study.fam", "end the report's name in .html"),
        ("--report table.html", "one of the inputs"),
        ("--report link.html", "one of the inputs"),
        ("--report r.html -o r.html", "or outputs"),
        ("-o keep.txt --keep keep.txt", "one of the inputs"),
    ],
)
def test_a_bad_path_is_refused_before_the_data_is_read(
    options, fault, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for name in ("table.html", "keep.txt"):
        (tmp_path / name).write_text("not a study")
    (tmp_path / "link.html").symlink_to("table.html")
    assert main(["scan", "table.html", *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert fault in line
    assert (tmp_path / "table.html").read_text() == "not a study"


def test_without_matplotlib_only_plots_are_refused(made, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r"epicore\[plot\]"):
        epicore.rank("no such file", report=tmp_path / "r.html")
    result = epicore.rank(made[0])
    assert "The first 10 of 30 rows" in result._repr_html_()
    with pytest.raises(InputError, match=r"epicore\[plot\]"):
        result.plot()


def test_the_demo_loads_matplotlib_only_for_its_report(tmp_path):
    done = launch("-X", "importtime", "-m", "epicore", "demo")
    assert done.returncode == 0
    assert "matplotlib" not in done.stderr
    assert main(["demo", "--report", str(tmp_path / "demo.html")]) == 0
    assert Page(tmp_path / "demo.html").text.count("This is significant") == 2


def test_only_the_first_rank_writes(made, tmp_path):
    script = (
        "import epicore; from mpi4py.MPI import COMM_WORLD as comm;"
        f"epicore.rank({str(made[0])!r}, comm=comm, report=f'{{comm.rank}}.html')"
    )
    assert launch("-c", script, ranks=2, cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["0.html"]
    done = command("rank", made[0], "--report", "r.html", ranks=2, cwd=tmp_path)
    assert done.stderr.count("wrote the report") == 1
