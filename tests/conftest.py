import os
import textwrap

import pytest

from plugincompass import Settings, run_test
from plugincompass.models.settings import spellings
from tests.support import private_home


@pytest.fixture
def settings(tmp_path):
    return Settings(home=private_home(tmp_path / "home"))


@pytest.fixture
def cli_env(settings):
    ours = {spelling for name in Settings.model_fields for spelling in spellings(name)}
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    return {**inherited, "PLUGINCOMPASS_HOME": str(settings.home)}


@pytest.fixture
def make_plugin(tmp_path_factory):
    def make(code="", slug="sample", files=None, headers=None):
        folder = tmp_path_factory.mktemp("plugin") / slug
        fields = {"Plugin Name": slug.title(), "Version": "1.0.0", **(headers or {})}
        header = "".join(f" * {name}: {value}\n" for name, value in fields.items())
        main = f"<?php\n/**\n{header} */\n{textwrap.dedent(code)}\n"
        for name, text in {f"{slug}.php": main, **(files or {})}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return make


@pytest.fixture
def run(settings):
    """Run a plugin with scenarios. The audit and fixes are off unless a test asks for them."""

    async def run(plugin, *scenarios, using=None, **request):
        defaults = {"audit": False, "auto_fix": False, "test_scenarios": list(scenarios)}
        changed = settings.model_copy(update=using or {})
        return await run_test({"plugin_path": plugin, **defaults, **request}, settings=changed)

    return run


@pytest.fixture(params=["embedded-single", "embedded-multisite"])
def run_anywhere(request, run):
    """`run`, once on each kind of host in each isolation mode."""
    where = {"multisite": request.param.endswith("multisite")}
    return lambda *arguments, using=None, **fields: run(
        *arguments, using={**where, **(using or {})}, **fields
    )
