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

from mlcore.experiments.presets import recorded_folder
from mlcore.experiments.run_folder import read_folder
from mlcore.plots.vector import as_svg
from mlcore.reports.exhibits import ReportTable
from mlcore.reports.export import export_files, exported_paths, sections
from mlcore.reports.result_charts import sensitivity_chart
from mlcore.reports.table_formats import as_latex
from tests.reports.made_up import AWKWARD, made_up, svg_texts


@pytest.fixture(scope="module")
def files():
    return export_files(made_up(AWKWARD, AWKWARD))


def test_every_table_has_three_formats_and_every_figure_its_data(files):
    tests = [f"{test}_micro_f1" for test in ("intervals", "holm", "nemenyi", "wilcoxon")]
    tables = ["datasets", "average_ranks", "friedman", "wilcoxon_scores", "micro_f1", *tests]
    figures = ["micro_f1", "critical_difference_micro_f1"]
    expected = {f"tables/{name}.{kind}" for name in tables for kind in ("csv", "md", "tex")}
    expected |= {f"figures/{name}.{kind}" for name in figures for kind in ("svg", "pdf", "csv")}
    assert expected <= set(exported_paths(files["report.html"].decode()))
    assert set(files) - expected == {
        "report.html",
        "experiment.toml",
        "results.csv",
        "datasets.csv",
        "record.json",
        *("methods.txt", "methods.tex", "references.bib"),
    }


def test_the_report_needs_nothing_else_and_keeps_names_as_text(files):
    report = files["report.html"].decode()
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', report)} == {"data:", "#sect"}
    assert "<script" not in report
    assert all(f"<th>{escape(name)}</th>" in report for name in AWKWARD)


def test_names_stay_text_in_figures_markdown_and_spreadsheets(files):
    assert set(AWKWARD) <= set(svg_texts(files["figures/micro_f1.svg"]))
    assert "=1+1 (5.00)" in svg_texts(files["figures/critical_difference_micro_f1.svg"])
    markdown = files["tables/micro_f1.md"].decode()
    assert r"| \*\*x\*\* \$a\$ | \<b\>\&\_\#%^\~\\{ | !\[\](x)\| |" in markdown
    names = pd.read_csv(io.BytesIO(files["tables/micro_f1.csv"]), dtype=str)["dataset"]
    assert list(names[3:5]) == ["'593.70", "'=1+1"]


def test_latex_is_booktabs_with_the_best_in_bold(files):
    latex = files["tables/average_ranks.tex"].decode()
    assert re.findall(r"\\(\w+)rule", latex) == ["top", "mid", "mid", "bottom"]
    assert "Micro-F1 & 1.00 & 2.00" in latex
    assert r"& \textbf{\boldmath better}" in files["tables/intervals_micro_f1.tex"].decode()
    assert r"\textless{}b\textgreater{}\&\_\#\%\textasciicircum{}" in latex


def test_every_latex_table_compiles(files, tmp_path):
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex, with booktabs")
    letters = "".join(map(chr, range(1, 0x180))) + "αβ 数据 Жук 🙂 e\u0301 “≥” … — €"
    one_set = replace(made_up(["Łódź «x»", "模型"], ["[1]*"]), notes={"fit": [letters, *AWKWARD]})
    sweep = read_folder(Path(__file__).parents[1] / "formats" / "run-1")
    more = [
        item for results in (one_set, sweep) for part in sections(results) for item in part.items
    ]
    texts = [as_latex(item).encode() for item in more if isinstance(item, ReportTable)]
    texts += [text for name, text in files.items() if name.endswith(".tex")]
    assert "Łódź".encode() in texts[1]
    tables = b"\\clearpage\n".join(texts)
    start = rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_bytes(start + tables + rb"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1000:]


def test_a_sweep_is_drawn_in_the_order_of_its_values():
    results = read_folder(recorded_folder("sensitivity"))
    chart = sensitivity_chart(results, results.parts["sweep-2"], "emotions")
    assert list(chart.drawing.data[1].x) == [40, 60, 80, 100, 120, 140]
    assert {"T", "Hamming loss ↓", "Micro-F1 ↑"} <= set(
        svg_texts(as_svg(chart.drawing, chart.caption))
    )
