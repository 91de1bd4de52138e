import json
import os
import resource

import pytest

import epicore
from epicore import native
from epicore.association.rank.relief import Ranker
from epicore.cli.main import COMMANDS, main
from support import command, launch, parse_table


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "study.bed"
    return path, epicore.simulate.snps(600, 60, heritability=0.3, output=path).planted_names


def test_the_demo_finds_its_pair(capsys):
    assert main(["demo"]) == 0
    assert "The planted pair is first." in capsys.readouterr().out


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert COMMANDS[name].split()[0] in capsys.readouterr().out


def test_help_does_not_load_numpy():
    done = launch("-X", "importtime", "-m", "epicore", "--help")
    assert "scan" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("name", [*native.supported, "mmx"])
def test_the_instruction_set_can_be_chosen(name):
    done = command("info", env=os.environ | {"EPICORE_SIMD": name})
    if name in native.supported:
        assert f"instruction set  {name}" in done.stdout
    else:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)


def test_the_table_and_the_notes_are_kept_apart(simulation, capsys):
    path, planted = simulation
    assert main(["scan", str(path), "--top", "5"]) == 0
    printed = capsys.readouterr()
    rows = parse_table(printed.out)
    assert list(rows[0])[:7] == ["snp1", "snp2", "stat", "df", "p", "p_adj", "n"]
    assert (len(rows), [rows[0]["snp1"], rows[0]["snp2"]]) == (5, planted)
    assert "300 cases" in printed.err


def test_output_comes_with_its_provenance(simulation, tmp_path):
    path, planted = simulation
    arguments = ["rank", str(path), "--turf", "--top", "2", "--permutations", "19", "--seed", "4"]
    files = ["-o", str(tmp_path / "out.tsv"), "--write", str(tmp_path / "best.bed")]
    assert main([*arguments, *files]) == 0
    record = json.loads((tmp_path / "out.tsv.json").read_text())
    assert (record["version"], record["seed"]) == (epicore.__version__, 4)
    assert record["command"].startswith("epicore rank") and str(path) in record["inputs"]
    assert epicore.Result.load(tmp_path / "out.tsv")["p_adj"].tolist() == [0.05, 0.05]
    assert epicore.read(tmp_path / "best.bed").snps.names.tolist() == planted


def test_bad_input_gets_one_line_and_no_output(simulation, tmp_path, capsys):
    for suffix in (".bed", ".bim", ".fam"):
        content = simulation[0].with_suffix(suffix).read_bytes()
        (tmp_path / f"cut{suffix}").write_bytes(content[:-9] if suffix == ".bed" else content)
    assert main(["scan", str(tmp_path / "cut.bed"), "-o", str(tmp_path / "out.tsv")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "cut.bed" in line
    assert len(list(tmp_path.iterdir())) == 3


def test_an_input_is_never_overwritten(simulation):
    fam = simulation[0].with_suffix(".fam")
    before = fam.read_bytes()
    assert main(["scan", str(simulation[0]), "-o", str(fam)]) == 1
    assert fam.read_bytes() == before


@pytest.mark.parametrize(
    ("write", "output"), [("a.tsv", "a.tsv"), ("a.bed", "a.bim"), ("a.x", "b")]
)
def test_the_study_to_write_is_checked_before_ranking(
    simulation, tmp_path, monkeypatch, write, output
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Ranker, "rank", lambda *_: pytest.fail("the ranking began"))
    assert main(["rank", str(simulation[0]), "--top", "2", "--write", write, "-o", output]) == 1
    assert not list(tmp_path.iterdir())


def test_a_full_disk_names_the_file_and_keeps_the_earlier_one(simulation, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))  # LLVM's OpenMP needs 1,024

    output = tmp_path / "out.tsv"
    output.write_text("earlier")
    done = command("scan", simulation[0], "-q", "-o", output, preexec_fn=fill_the_disk)
    assert done.stderr == f"epicore: error: {output}: File too large\n"
    assert (output.read_text(), list(tmp_path.iterdir())) == ("earlier", [output])


def test_an_unknown_option_points_to_the_commands_own_help(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["ibd", "study.ped", "--seed", "1"])
    assert "--seed 1; see epicore ibd --help" in capsys.readouterr().err


def test_a_dash_is_standard_output(simulation, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["scan", str(simulation[0]), "--top", "1", "-o", "-"]) == 0
    assert (len(parse_table(capsys.readouterr().out)), list(tmp_path.iterdir())) == (1, [])


def test_the_provenance_never_replaces_an_input(simulation, tmp_path):
    (listed := tmp_path / "out.json").write_text("snp1\nsnp2\n")
    arguments = ["scan", str(simulation[0]), "--extract", str(listed)]
    assert main([*arguments, "-o", str(tmp_path / "out")]) == 1
    assert listed.read_text() == "snp1\nsnp2\n"
