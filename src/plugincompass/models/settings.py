"""Every setting, with its spellings, default and meaning."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
)

from plugincompass.models.paths import expand_home
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.settings_files import EnvFile, user_settings
from plugincompass.models.strict import explain

LocalPath = Annotated[Path, AfterValidator(lambda path: expand_home(path).absolute())]
BaseUrl = Annotated[
    str,
    Field(pattern=r"^https?://[^\s/?#@]+(/[^\s?#]*)?$"),
    AfterValidator(lambda u: u.rstrip("/")),
]


def _setting(names: str, default: Any, description: str, **limits: Any) -> Any:
    spellings = AliasChoices(*names.split())
    return Field(default, validation_alias=spellings, description=description, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, validate_by_name=True, extra="forbid", allow_inf_nan=False
    )

    host: str | None = _setting("TEST_WP_HOST", None, "The SSH host. Unset: the embedded host.")
    ssh_user: str | None = _setting("TEST_WP_SSH_USER", None, "The SSH user.")
    ssh_key: LocalPath | None = _setting(
        "TEST_WP_SSH_KEY TEST_WP_SSH_KEY_PATH", None, "The private key's file."
    )
    ssh_port: int | None = _setting("TEST_WP_SSH_PORT", None, "The SSH port.", ge=1, le=65535)
    ssh_known_hosts: LocalPath | None = _setting(
        "TEST_WP_SSH_KNOWN_HOSTS", None, "The file that holds the host's key."
    )
    wp_path: str = _setting("TEST_WP_PATH", "/var/www/html", "WordPress's folder on the host.")
    wp_cli: str = _setting("TEST_WP_CLI", "wp", "The path of wp on the host.")
    php: str | None = _setting(
        "TEST_WP_PHP", None, "The name or path of command-line PHP on the host. Unset: `php`."
    )
    http_user: str | None = _setting(
        "TEST_WP_HTTP_USER",
        None,
        "The user for the host's basic authentication.",
        pattern="^[^:]*$",
    )
    http_password: SecretStr | None = _setting(
        "TEST_WP_HTTP_PASSWORD", None, "The password of that user."
    )
    base_url: BaseUrl | None = _setting(
        "TEST_WP_BASE_URL", None, "The host's URL. Unset: the one WordPress gives."
    )
    multisite: bool | None = _setting(
        "TEST_WP_MULTISITE", None, "Whether sites are subsites. Unset: only on a network."
    )
    subsite_domain: str | None = _setting(
        "TEST_WP_SUBSITE_DOMAIN",
        None,
        "The domain that subsites are under.",
        pattern=r"^[A-Za-z0-9.-]+(:\d+)?$",
    )
    max_concurrent: int = _setting("TEST_MAX_CONCURRENT", 20, "Runs at once on the host.", ge=1)
    queue_timeout: float = _setting(
        "TEST_QUEUE_TIMEOUT", 300, "Seconds to wait for a free place on the host.", ge=0
    )
    timeout: float = _setting("TEST_TIMEOUT", 300, "Seconds for a run that sets no timeout.", gt=0)
    step_timeout: float = _setting(
        "TEST_STEP_TIMEOUT", 30, "Seconds for one request or command.", gt=0
    )
    auto_cleanup: bool = _setting("TEST_AUTO_CLEANUP", True, "Whether kept sites expire.")
    cleanup_delay: float = _setting(
        "TEST_CLEANUP_DELAY", 3600, "Seconds that a site is kept after its run.", ge=0, le=1e9
    )
    min_free_disk: int = _setting(
        "TEST_MIN_FREE_DISK", 500, "Megabytes that the host must have free to start a run.", ge=0
    )
    sandbox: Literal["auto", "bubblewrap", "landlock", "sandbox-exec", "none"] = _setting(
        "TEST_SANDBOX", "auto", "What confines the embedded host's sites and the Builder's agent."
    )
    site_disk: int = _setting(
        "TEST_SITE_DISK", 2000, "Megabytes of disk that one embedded site may use.", gt=0
    )
    site_memory: int = _setting(
        "TEST_SITE_MEMORY", 2000, "Megabytes of memory that one embedded site may use.", gt=0
    )
    site_processes: int = _setting(
        "TEST_SITE_PROCESSES", 200, "Processes that one embedded site may have.", gt=0
    )
    cache_limit: int = _setting(
        "TEST_CACHE_LIMIT", 2000, "Megabytes to keep of downloads, and of templates.", ge=0
    )
    directory_url: BaseUrl = _setting(
        "TEST_WP_ORG_API_URL", "https://api.wordpress.org", "The API of wordpress.org."
    )
    enable_visual: bool = _setting(
        "TEST_ENABLE_VISUAL ENABLE_VISUAL_TESTING", True, "Whether visual tests may run."
    )
    visual_browser: Literal["chromium", "firefox", "webkit"] = _setting(
        "TEST_VISUAL_BROWSER", "chromium", "The browser."
    )
    browser_headless: bool = _setting("TEST_BROWSER_HEADLESS", True, "Whether it has no window.")
    browser_timeout: float = _setting(
        "TEST_BROWSER_TIMEOUT", 30000, "Milliseconds for one browser action.", gt=0
    )
    browser_path: LocalPath | None = _setting("TEST_BROWSER_PATH", None, "The browser's program.")
    screenshot_path: LocalPath | None = _setting(
        "TEST_SCREENSHOT_PATH", None, "Where screenshots go. Unset: the run's folder."
    )
    temporal_address: str | None = _setting(
        "TEST_TEMPORAL_ADDRESS", None, "The Temporal server of a fleet."
    )
    temporal_namespace: str = _setting(
        "TEST_TEMPORAL_NAMESPACE", "default", "The Temporal namespace."
    )
    temporal_api_key: SecretStr | None = _setting("TEST_TEMPORAL_API_KEY", None, "Its API key.")
    temporal_tls: bool | None = _setting(
        "TEST_TEMPORAL_TLS", None, "Whether to use TLS. Unset: with an API key or a certificate."
    )
    temporal_tls_ca: LocalPath | None = _setting(
        "TEST_TEMPORAL_TLS_CA", None, "The PEM file of a private certificate authority."
    )
    temporal_tls_cert: LocalPath | None = _setting(
        "TEST_TEMPORAL_TLS_CERT", None, "The PEM file of the client's certificate."
    )
    temporal_tls_key: LocalPath | None = _setting(
        "TEST_TEMPORAL_TLS_KEY", None, "The PEM file of that certificate's key."
    )
    artifact_url: SecretStr | None = _setting(
        "TEST_ARTIFACT_URL", None, "The shared folder or S3 bucket of a fleet."
    )
    history_days: float = _setting(
        "PLUGINCOMPASS_HISTORY_DAYS", 30, "Days that a run and its artifacts are kept.", ge=0
    )
    history_limit: float = _setting(
        "PLUGINCOMPASS_HISTORY_LIMIT", 1000, "Megabytes to keep of runs' artifacts.", ge=0
    )
    token: SecretStr | None = _setting(
        "PLUGINCOMPASS_TOKEN", None, "The token of `serve`. Unset: a new one at each start."
    )
    plugin_root: LocalPath | None = _setting(
        "PLUGINCOMPASS_PLUGIN_ROOT", None, "The folder whose files callers of `serve` may name."
    )
    health_interval: float = _setting(
        "PLUGINCOMPASS_HEALTH_INTERVAL", 60, "Seconds between health checks and cleanups.", gt=0
    )
    alert_urls: SecretStr | None = _setting(
        "PLUGINCOMPASS_ALERT_URLS", None, "Apprise URLs for alerts, separated by spaces."
    )
    opencode: str = _setting("PLUGINCOMPASS_OPENCODE", "opencode", "The Builder's OpenCode.")
    agent_paths: str = _setting(
        "PLUGINCOMPASS_AGENT_PATHS", "", "More paths that the Builder's agent may read, as in PATH."
    )
    home: LocalPath | None = _setting(
        "PLUGINCOMPASS_HOME", None, "One folder for cache and state. Unset: the user's own."
    )

    @property
    def cache_dir(self) -> Path:
        """What can be fetched or built again."""
        folder = self.home / "cache" if self.home else platformdirs.user_cache_path("plugincompass")
        return folder.resolve()

    @property
    def state_dir(self) -> Path:
        """Results and kept sites."""
        folder = self.home / "state" if self.home else platformdirs.user_state_path("plugincompass")
        return folder.resolve()

    def masked(self) -> dict[str, Any]:
        """Each setting under its first spelling, fit to be shown."""
        values = self.model_dump(mode="json")
        return {spellings(name)[0]: value for name, value in values.items()}


def spellings(name: str) -> list[str]:
    choices = Settings.model_fields[name].validation_alias
    assert isinstance(choices, AliasChoices)
    return [str(choice) for choice in choices.choices]


def setting_names() -> list[list[str]]:
    return [spellings(name) for name in Settings.model_fields]


def load_settings(
    environ: Mapping[str, str] | None = None, env_file: Path | None = None
) -> Settings:
    """Read the environment, then `.env`, then the user's own file. An empty value is the default.

    An `env_file` that is named takes the place of `.env`, and needs no permission.
    """
    environ, own = os.environ if environ is None else environ, user_settings()
    local = EnvFile(env_file or Path(".env"), setting_names())
    layers = (environ, local.expanded() if env_file else local.permitted(environ, own), own)
    values = {}
    for name in Settings.model_fields:
        given = [(key, layer[key]) for layer in layers for key in spellings(name) if key in layer]
        if given and (value := (given[0][1] or "").strip()):
            values[given[0][0]] = value
    if any("PRIVATE KEY" in values.get(key, "") for key in spellings("ssh_key")):
        raise InvalidRequest(
            "invalid_setting",
            "TEST_WP_SSH_KEY holds a key, not the path of one.",
            "Save the key in a file that only you can read, and set that file's path.",
        )
    if "@" in values.get("TEST_WP_BASE_URL", ""):
        raise InvalidRequest(
            "invalid_setting",
            "TEST_WP_BASE_URL holds a user name or password, and is shown in results.",
            "Move them to TEST_WP_HTTP_USER and TEST_WP_HTTP_PASSWORD.",
        )
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InvalidRequest(
            "invalid_setting",
            f"A setting is not valid: {explain(error)}",
            "Correct it in the environment or in its file, or unset it for the default.",
        ) from error
