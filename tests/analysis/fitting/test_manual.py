import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block, "utf-8")
        else:
            exec(block, names)
    assert names["again"].parameters.index.equals(names["truth"].index)
    assert names["comparison"].table.model.tolist() == ["leaky-beta-sticky", "last-hole"]
    assert names["comparison"].results["last-hole"].parameters.r_squared.median() > 0.2
    assert names["recovery"].summary.r["temperature"] > 0.8
