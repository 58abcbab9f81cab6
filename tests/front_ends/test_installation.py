"""The package works away from the checkout. Dependencies are borrowed, to stay offline."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.front_ends.tutorial import follow_tutorial

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent, source)
    return next(source.parent.glob("*.whl"))


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "-m", "Snapshot")
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
@pytest.mark.server
def test_an_installed_copy_runs_the_tutorial(package, cli_env, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    run(*PIP, "install", *OFFLINE, "--target", target, package(source))
    shutil.rmtree(source)

    env = cli_env | {"PYTHONPATH": str(target)}
    where = "import plugincompass; print(plugincompass.__file__)"
    assert run(sys.executable, "-c", where, env=env, cwd=tmp_path).startswith(str(target))
    follow_tutorial(env, target / "bin", tmp_path)
