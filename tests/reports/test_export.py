import io
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import escape
from pathlib import Path

import pandas as pd
import pytest

import mlcore
from mlcore.evaluation.metrics import METRICS
from mlcore.experiments.presets import recorded_folder
from mlcore.experiments.run_folder import read_folder
from mlcore.methods.registry import METHODS
from mlcore.reports.export import export_files, table_files
from mlcore.reports.result_charts import difference_chart, metric_chart, sweep_chart
from mlcore.reports.result_tables import paper_table
from mlcore.reports.table_formats import as_latex
from tests.reports.made_up import AWKWARD, made_up, standings_of, svg_texts


@pytest.fixture(scope="module")
def files():
    return export_files(made_up(AWKWARD, AWKWARD))


def test_twelve_metrics_take_a_table_each_and_a_dozen_other_files():
    files = export_files(made_up(["A", "B"], ["x", "y"], metrics=METRICS))
    assert set(files) == {
        *(f"tables/{metric}.tex" for metric in METRICS),
        *("figures/micro_f1.pdf", "figures/critical_difference_micro_f1.pdf"),
        *("experiment.toml", "results.csv", "datasets.csv", "record.json"),
        *("summary.csv", "tests.csv", "report.html"),
        *("methods.txt", "methods.tex", "references.bib"),
    }


def test_a_work_is_cited_in_full_or_else_named_in_the_text():
    files = export_files(read_folder(recorded_folder("forest-rival")))
    paragraph, entries = files["methods.tex"].decode(), files["references.bib"].decode()
    assert "(Breiman 2001)" in paragraph
    assert set(re.findall(r"cite{(\w+)}", paragraph)) == set(re.findall(r"@\w+{(\w+)", entries))
    everything = (Path(mlcore.__file__).parent / "reports/references.bib").read_text("utf-8")
    for entry in everything.split("\n\n"):
        fields = set(re.findall(r"(\w+) = ", entry))
        assert {"author", "title", "year"} <= fields and fields & {"journal", "booktitle"}


def test_the_report_needs_nothing_else_and_keeps_names_as_text(files):
    report = files["report.html"].decode()
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', report)} == {"#sect"}
    assert "<script" not in report
    assert all(f"<th>{escape(name, quote=False)}</th>" in report for name in AWKWARD)


def test_names_stay_text_in_figures_and_spreadsheets(files):
    standings = standings_of(made_up(AWKWARD, AWKWARD))
    assert set(AWKWARD) <= set(svg_texts(metric_chart(standings).picture().svg()))
    assert "=1+1 (5.00)" in svg_texts(difference_chart(standings).picture().svg())
    names = pd.read_csv(io.BytesIO(files["summary.csv"]), dtype=str)["method"]
    assert names[4] == "'=1+1"


def test_latex_is_one_plain_booktabs_table_with_a_short_caption(files):
    latex = files["tables/micro_f1.tex"].decode()
    assert re.findall(r"\\(\w+)rule", latex) == ["top", "mid", "mid", "bottom"]
    assert latex.count(r"\begin{tabular}") == 1
    assert len(re.search(r"\\caption{(.*)}", latex)[1]) < 160
    assert r"\textless{}b\textgreater{}\&\_\#\%\textasciicircum{}" in latex
    turned = as_latex(paper_table(standings_of(made_up(["A", "B", "C"], ["x"], lead=0.2))))
    assert re.search(
        r"Method & x .*\nA & \\textbf{0\.900 \$\\pm\$ 0\.000 \(1\)}.*\nB & 0", turned, re.S
    )


def compiled(tables, folder):
    """What pdflatex says of a plain article with these tables."""
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex, with booktabs")
    start = rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_bytes(start + b"\\clearpage\n".join(tables) + rb"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    said = done.stdout.decode(errors="replace")
    assert done.returncode == 0, said[-1000:]
    return said


def test_a_latex_table_fits_the_page(tmp_path):
    titles = [method.title for method in METHODS.values()]
    longest = sorted(titles, key=len, reverse=True)
    sets = ["emotions", "scene", "tickets (sample of 300 rows)", *(f"set {n}" for n in range(12))]
    tables = [
        as_latex(paper_table(standings_of(made_up(methods, sets[:n_sets], lead)))).encode()
        for methods in (titles[:3], titles[:6], titles[:8], longest[:8], titles[:12])
        for n_sets in (1, 2, 3, 4, 6, 8, 12, 15)
        for lead in (0.05, 0)
    ]
    assert re.findall(r"Overfull.*|Float too large.*", compiled(tables, tmp_path)) == []


def test_eight_methods_on_eight_sets_are_one_table():
    titles = [method.title for method in METHODS.values()][:8]
    results = made_up(titles, [f"dataset {n}" for n in range(8)])
    assert as_latex(paper_table(standings_of(results))).count(r"\begin{table}") == 1


def test_a_table_that_goes_on_in_a_second_one_loses_no_cell():
    table = paper_table(standings_of(made_up(list("ABCDEFGHIJKL"), list("mnopqrstuvwxyz"))))
    latex = as_latex(table)
    assert len(set(re.findall(r"\\label{.*}", latex))) == latex.count(r"\begin{table}") == 2
    assert latex.count(r"\pm$ 0") == 12 * 14
    assert latex.count(r"\textbf") == 2 * len(table.bold)


def test_every_latex_table_compiles(files, tmp_path):
    letters = "".join(map(chr, range(1, 0x180))) + "αβ 数据 Жук 🙂 e\u0301 “≥” … — €"
    one_set = replace(made_up(["Łódź «x»", "模型"], ["[1]*"]), notes={"fit": [letters, *AWKWARD]})
    sweep = read_folder(Path(__file__).parents[1] / "formats" / "run-1")
    wide = read_folder(recorded_folder("mll-bct"))
    written = [*table_files(one_set).items(), *table_files(sweep).items(), *files.items()]
    texts = [text for name, text in written if name.endswith(".tex")]
    texts.append(as_latex(paper_table(standings_of(wide))).encode())
    assert "Łódź".encode() in texts[0]
    compiled(texts, tmp_path)


def test_a_sweep_is_drawn_in_the_order_of_its_values():
    results = read_folder(recorded_folder("sensitivity"))
    part = results.parts["sweep-2"]
    chart = sweep_chart(results, part, [results.standings(part)["micro_f1"]])
    drawn = chart.picture().svg()
    assert re.findall(r"<title>T = (\d+)", drawn)[:6] == ["40", "60", "80", "100", "120", "140"]
    assert "Micro-F1 ↑ on emotions" in svg_texts(drawn)
