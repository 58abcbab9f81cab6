"""Pointing PluginCompass at a host."""

import os
import sys

from pydantic import SecretStr

from plugincompass import Settings
from plugincompass.models.settings import spellings
from tests.stack.servers import call


def settings_for(stack, home):
    ours = {name: value for name, value in stack.env.items() if name.startswith("TEST_")}
    return Settings.model_validate({**ours, "PLUGINCOMPASS_HOME": home})


def environment(settings):
    """Our own environment, with these settings in place of any that it has."""
    ours = {spelling for name in Settings.model_fields for spelling in spellings(name)}
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    chosen = settings.model_dump(mode="json", exclude_defaults=True)
    chosen |= {name: v.get_secret_value() for name, v in settings if isinstance(v, SecretStr)}
    return inherited | {spellings(name)[0]: str(value) for name, value in chosen.items()}


def set_up(stack, home):
    env = environment(settings_for(stack, home)) | stack.env
    return call(sys.executable, "-m", "plugincompass", "host", "setup", "--yes", env=env, cwd=home)
