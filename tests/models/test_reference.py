import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_generated_pages_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/write-reference", tmp_path], check=True)
    pages = ("settings.md", "reference.md", "findings.md", "checks.md")
    for name in (*pages, "plugincompass.schema.json"):
        written, committed = (tmp_path / name).read_bytes(), (ROOT / "docs" / name).read_bytes()
        assert written == committed, f"docs/{name} is stale: run scripts/write-reference"
