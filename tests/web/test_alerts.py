from datetime import UTC, datetime

from pydantic import SecretStr

from plugincompass import Settings
from plugincompass.models.health import Check, Health
from plugincompass.web.alerts import Alerts
from tests.stack.client import environment
from tests.web.model import Loopback
from tests.web.server import eventually, serving


def test_stopping_and_starting_the_database_sends_one_alert_each(ssh_host, ssh_settings, tmp_path):
    def status():
        return server.stranger.get("/healthz").status_code

    def wait_out_two_rounds():
        for _ in range(2):
            now = datetime.now(UTC).isoformat()
            eventually(lambda now=now: server.client.get("/healthz").json()["checked"] > now)

    with Loopback() as receiver:
        env = environment(ssh_settings) | {"PLUGINCOMPASS_HEALTH_INTERVAL": "0.2"}
        env["PLUGINCOMPASS_ALERT_URLS"] = f"json://{receiver.address}/alerts"
        with serving(env, tmp_path) as server:
            eventually(lambda: status() == 200)
            assert "host_memory_available_bytes" in server.client.get("/metrics").text
            ssh_host.stop("database")
            try:
                eventually(lambda: status() == 503)
                wait_out_two_rounds()
                assert [alert["type"] for alert in receiver.requests] == ["failure"]
                assert "Failing" in server.client.get("/health").text
            finally:
                ssh_host.start("database")
            eventually(lambda: status() == 200)
            wait_out_two_rounds()
    assert [alert["type"] for alert in receiver.requests] == ["failure", "success"]
    assert all("database" in alert["title"] for alert in receiver.requests)


async def test_a_skipped_check_has_not_recovered_and_a_dead_receiver_harms_no_other():
    with Loopback() as receiver:
        urls = SecretStr(f"json://127.0.0.1:9/ json://{receiver.address}/")
        alerts = Alerts(Settings(alert_urls=urls))
        for status in ("failed", "skipped", "failed", "warning", "ok"):
            await alerts.tell(Health(checks=[Check(name="disk", status=status, detail="Full.")]))
    assert [alert["type"] for alert in receiver.requests] == ["failure", "success"]
