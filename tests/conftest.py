import textwrap

import pytest

from plugincompass import Settings, run_test
from tests.directory import Directory
from tests.mirror import apt_configuration
from tests.outsider import Outsider
from tests.stack import Stack
from tests.stack.client import environment, set_up, settings_for
from tests.support import private_home, with_short_limit

pytest_plugins = ["tests.alone", "tests.quick"]


@pytest.fixture(autouse=True, scope="session")
def _no_settings_or_mirror_of_the_developer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("APT_CONFIG", apt_configuration(tmp_path_factory.mktemp("apt")))
        yield


@pytest.fixture
def outsider():
    with Outsider() as server:
        yield server


@pytest.fixture
def settings(tmp_path):
    # Nothing listens on that port, so no test can reach the real wordpress.org.
    return Settings(home=private_home(tmp_path / "home"), directory_url="http://127.0.0.1:9")


@pytest.fixture
def directory():
    with Directory() as stand_in:
        yield stand_in


@pytest.fixture
def cli_env(settings):
    return environment(settings)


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
    """Run a plugin with scenarios. The audit, fixes and its spec file are off unless asked for."""

    async def run(plugin, *scenarios, using=None, **request):
        defaults = {"audit": False, "auto_fix": False, "test_scenarios": list(scenarios)}
        defaults["use_spec_file"] = False
        changed = settings.model_copy(update=using or {})
        return await run_test({"plugin_path": plugin, **defaults, **request}, settings=changed)

    return run


@pytest.fixture
def run_hanging(run):
    """`run` with a short limit for each step, so that a hang does not hold up the suite."""
    return lambda *arguments: with_short_limit(
        3, lambda seconds: run(*arguments, using={"step_timeout": seconds})
    )


@pytest.fixture(scope="session")
def ssh_host(tmp_path_factory):
    """A host that is set up. Tests share it, so each leaves it in working order."""
    with Stack() as stack:
        set_up(stack, tmp_path_factory.mktemp("setup"))
        yield stack


@pytest.fixture
def ssh_settings(ssh_host, settings):
    return settings_for(ssh_host, settings.home)


@pytest.fixture(params=["embedded-single", "embedded-multisite", "ssh-single", "ssh-multisite"])
def anywhere(request):
    """Settings for each kind of host in each isolation mode."""
    kind, isolation = request.param.split("-")
    base = request.getfixturevalue("ssh_settings" if kind == "ssh" else "settings")
    return base.model_copy(update={"multisite": isolation == "multisite"})


@pytest.fixture
def run_anywhere(anywhere, run):
    """`run`, once on each kind of host in each isolation mode."""
    return lambda *arguments, using=None, **fields: run(
        *arguments, using={**dict(anywhere), **(using or {})}, **fields
    )


@pytest.fixture(params=["embedded", "ssh"])
def run_on_both(request, run):
    """`run`, once on each kind of host."""
    base = request.getfixturevalue("ssh_settings" if request.param == "ssh" else "settings")
    return lambda *arguments, using=None, **fields: run(
        *arguments, using={**dict(base), **(using or {})}, **fields
    )
