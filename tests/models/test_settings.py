from pathlib import Path

import pytest

from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings import load_settings


@pytest.fixture
def env_file(tmp_path):
    return tmp_path / ".env"


@pytest.mark.parametrize(
    ("variable", "text", "field", "value"),
    [
        ("TEST_WP_HOST", "wp.example.com", "host", "wp.example.com"),
        ("TEST_WP_SSH_USER", "deploy", "ssh_user", "deploy"),
        ("TEST_WP_SSH_KEY", "~/key", "ssh_key", Path.home() / "key"),
        ("TEST_WP_SSH_KEY", "~.ssh/key", "ssh_key", Path.cwd() / "~.ssh/key"),
        ("TEST_WP_SSH_KEY_PATH", "/keys/wp", "ssh_key", Path("/keys/wp")),
        ("TEST_WP_PATH", "/srv/wp", "wp_path", "/srv/wp"),
        ("TEST_WP_BASE_URL", "https://example.com/", "base_url", "https://example.com"),
        ("TEST_WP_MULTISITE", "true", "multisite", True),
        ("TEST_WP_SUBSITE_DOMAIN", "example.com", "subsite_domain", "example.com"),
        ("TEST_ENABLE_VISUAL", "false", "enable_visual", False),
        ("ENABLE_VISUAL_TESTING", "0", "enable_visual", False),
        ("TEST_VISUAL_BROWSER", "firefox", "visual_browser", "firefox"),
        ("TEST_MAX_CONCURRENT", "3", "max_concurrent", 3),
        ("TEST_TIMEOUT", "45", "timeout", 45),
        ("TEST_AUTO_CLEANUP", "false", "auto_cleanup", False),
        ("TEST_CLEANUP_DELAY", "0", "cleanup_delay", 0),
        ("TEST_BROWSER_HEADLESS", "false", "browser_headless", False),
        ("TEST_BROWSER_TIMEOUT", "500", "browser_timeout", 500),
        ("TEST_SCREENSHOT_PATH", "/shots", "screenshot_path", Path("/shots")),
        ("TEST_TIMEOUT", "", "timeout", 300),
    ],
)
def test_each_spelling_is_read(env_file, variable, text, field, value):
    assert getattr(load_settings({variable: text}, env_file), field) == value


def test_the_environment_wins_over_the_file_under_any_spelling(env_file):
    env_file.write_bytes(b"\xef\xbb\xbfTEST_TIMEOUT=7\r\nTEST_ENABLE_VISUAL=true\r\n")
    settings = load_settings({"ENABLE_VISUAL_TESTING": "false"}, env_file)
    assert (settings.timeout, settings.enable_visual) == (7, False)


@pytest.mark.parametrize(
    ("variable", "text"),
    [("TEST_TIMEOUT", "nan"), ("TEST_MAX_CONCURRENT", "0"), ("ENABLE_VISUAL_TESTING", "maybe")],
)
def test_a_bad_value_is_named_as_it_was_spelt(env_file, variable, text):
    with pytest.raises(InvalidRequest, match=f"{variable}.*{text}"):
        load_settings({variable: text}, env_file)


def test_a_pasted_key_is_refused_without_being_shown(env_file):
    with pytest.raises(InvalidRequest) as refused:
        load_settings({"TEST_WP_SSH_KEY": "-----BEGIN PRIVATE KEY----- hunter2"}, env_file)
    assert "hunter2" not in str(refused.value)


def test_an_env_file_in_another_encoding_is_refused(env_file):
    env_file.write_text("TEST_TIMEOUT=7", encoding="utf-16")
    with pytest.raises(InvalidRequest, match="UTF-8"):
        load_settings({}, env_file)
