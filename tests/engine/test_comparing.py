"""`compare_with` says what a change changed, and nothing else."""

import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from plugincompass.checks.actions.action import key_of_journey
from plugincompass.checks.actions.replay import Replayer
from plugincompass.checks.comparing.steps import StepRuns
from plugincompass.reports.agent_text import render_agent_text
from plugincompass.reports.github import job_summary
from plugincompass.reports.html import render_html
from plugincompass.reports.repository import Repository
from tests.engine.test_grading import COUNTER, SCRIPT
from tests.support import codes, only

# The time, the nonce and the quote differ from run to run.
SHOP = """
    register_activation_hook( __FILE__, fn() => add_option( 'shop_since', microtime() ) );
    add_action( 'wp_enqueue_scripts', fn() => wp_enqueue_style( 'shop',
        plugins_url( 'shop.css', __FILE__ ), array(), '1.0.0' ) );
    function shop_price() { return 2500; }
    add_shortcode( 'hours', fn() => 'Open daily' );
    add_shortcode( 'buy', fn() => '<p>At ' . microtime() . ' it costs ' . shop_price() . '</p>
        <p>' . array( 'Lovely', 'Well made', 'Buy it now' )[ wp_rand( 0, 2 ) ] . '</p>' );
    add_shortcode( 'order', fn() => '<form method="post" action="' . admin_url( 'admin-post.php' ) .
        '"><input type="hidden" name="action" value="order"><input type="email" name="email">
        <button class="shop-button">Order</button></form>' );
    add_action( 'rest_api_init', fn() => register_rest_route( 'shop/v1', '/price', array(
        'permission_callback' => '__return_true',
        'callback' => fn() => array( 'item' => array( 'price' => shop_price() ),
            'nonce' => wp_create_nonce( 'shop' ), 'home' => home_url(),
            'style' => plugins_url( 'shop.css?ver=' . '1.0.0', __FILE__ ) ),
    ) ) );
    add_action( 'admin_post_nopriv_order', function () {
        update_option( 'shop_order', array( 'total' => shop_price(), 'at' => microtime() ) );
        wp_mail( 'owner@example.com', 'An order', 'Total: ' . shop_price() );
        wp_remote_post( 'https://till.example.com/', array( 'body' => array( 'sum' => shop_price() ) ) );
        wp_die( 'Thanks', '', 200 );
    } );
"""
STYLE = {"shop.css": ".shop-button { color: white; background: navy; }"}
PRICE = {
    "name": "The price is served",
    "type": "endpoint",
    "url": "/wp-json/shop/v1/price",
    "assertions": {"json_absent": ["error"]},
}


def told(result):
    return [(change.kind, change.before, change.after) for change in result.changes]


def commit(folder):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "First"]):
        subprocess.run(["git", "-C", folder, *words], check=True)


async def test_each_kind_of_change_is_told_and_shown(run, make_plugin):
    code = SHOP.replace("2500", "25").replace("add_shortcode( 'hours'", "// (")
    new = make_plugin(code, files={"shop.css": ".shop-button { color: white; background: white; }"})
    old = make_plugin(SHOP, files=STYLE)
    result = await run(new, audit=True, compare_with=old)
    assert (result.errors, result.status) == ([], "passed")
    assert "behaviour_changed" in codes(result.warnings)
    assert {change for change in told(result) if change[0] not in ("text", "picture")} == {
        ("removed", "shortcode [hours]", ""),
        ("json", "item.price: 2500", "item.price: 25"),
        ("write", "option shop_order.total: 2500", "option shop_order.total: 25"),
        ("mail", "Total: 2500", "Total: 25"),
        ("call", "sum: 2500", "sum: 25"),
    }
    texts = [change for change in result.changes if change.kind == "text"]
    assert {(text.before[-10:], text.after[-8:]) for text in texts} == {("costs 2500", "costs 25")}
    pictures = [c for c in result.changes if c.kind == "picture" and "[order]" in c.step]
    assert [change.step.rpartition(", ")[2] for change in pictures] == [
        "at desktop width",
        "at phone width",
    ]
    assert all(Path(path).is_file() for c in pictures for path in (c.before, c.after, c.difference))
    assert 'alt="Difference"' in render_html(result)
    assert "+ item.price: 25" in render_agent_text(result)
    assert "<td>item.price: 2500</td>" in job_summary(result, Repository(str(new)))


async def test_a_refactoring_with_a_new_version_number_is_no_change(run_on_both, make_plugin):
    code = SHOP.replace("shop_price", "shop_cost").replace("'1.0.0'", "'1.1.0'")
    code = code.replace("return 2500;", "$euros = 25; return 100 * $euros;")
    style = {"shop.css": ".shop-button {\n\tbackground: #000080;\n\tcolor: #fff;\n}\n"}
    new = make_plugin(code, files=style, headers={"Version": "1.1.0"})
    result = await run_on_both(new, PRICE, audit=True, compare_with=make_plugin(SHOP, files=STYLE))
    assert (result.errors, told(result)) == ([], [])
    assert result.compared_with


async def test_a_git_revision_is_compared_and_strict_fails_on_a_change(run, make_plugin):
    plugin = make_plugin(SHOP, files=STYLE)
    commit(plugin.parent)
    (main := plugin / "sample.php").write_text(main.read_text().replace("2500", "25"))
    result = await run(plugin, PRICE, compare_with="HEAD", strict=True)
    assert (result.status, codes(result.errors)) == ("failed", ["behaviour_changed"])
    assert told(result) == [("json", "item.price: 2500", "item.price: 25")]
    assert result.changes[0].step == PRICE["name"]


async def test_a_zip_and_a_release_of_wordpress_org_are_compared(run, make_plugin, directory):
    old, new = make_plugin(SHOP), make_plugin(SHOP.replace("2500", "25"))
    archive = shutil.make_archive(old, "zip", old.parent, old.name)
    directory.add_plugin("sample", "1.0.0", SHOP)
    for version in (archive, "1.0.0"):
        result = await run(new, PRICE, compare_with=version, using=directory.settings)
        assert told(result) == [("json", "item.price: 2500", "item.price: 25")]


@pytest.mark.parametrize("wanted", ["no-such-branch", "./no/such/folder", "--output=x"])
async def test_a_version_that_does_not_exist_is_invalid(run, make_plugin, wanted):
    commit(plugin := make_plugin())
    result = await run(plugin, compare_with=wanted)
    assert result.status == "invalid"
    assert wanted.lstrip(".") in only(result.errors, "comparison_invalid").message


async def test_an_old_version_that_does_not_activate_is_invalid(run, make_plugin):
    result = await run(make_plugin(), compare_with=make_plugin("no_such_function();"))
    assert result.status == "invalid"
    assert "no_such_function" in only(result.errors, "comparison_invalid").message


async def test_each_round_makes_the_state_of_a_step_anew(run, make_plugin, monkeypatch):
    """Else a chance in that state, such as the order of two rows, would repeat like a change."""
    code = """
        add_shortcode( 'join', fn() => '<form method="post"><input name="who"><button>Go</button></form>' );
        add_action( 'init', fn() => isset( $_POST['who'] ) && update_option( 'club_key', wp_rand() ) );
        add_shortcode( 'members', fn() => get_option( 'club_key' ) ?
            '<p>Ann</p><p>Key ' . get_option( 'club_key' ) . '</p>' : '' );
    """
    compared, changes = [], StepRuns.changes
    monkeypatch.setattr(StepRuns, "changes", lambda runs: compared.append(runs) or changes(runs))
    old = make_plugin(code)
    new = make_plugin(code.replace("Ann", "Bob"))
    result = await run(new, audit=True, test_mode="cli", compare_with=str(old))
    assert told(result) == [("text", "Ann", "Bob")]
    runs = next(runs for runs in compared if "[members] once" in runs.name)
    assert len({str(lines["text"]) for lines in runs.olds}) == len(runs.olds) > 2


async def test_a_start_that_differs_is_repeated_on_further_sites(run, make_plugin, monkeypatch):
    code = """
        register_activation_hook( __FILE__, fn() => add_option( 'club', 'Ann ' . wp_rand() ) );
    """
    compared, changes = [], StepRuns.changes
    monkeypatch.setattr(StepRuns, "changes", lambda runs: compared.append(runs) or changes(runs))
    old = make_plugin(code)
    result = await run(make_plugin(code.replace("Ann", "Bob")), compare_with=str(old))
    assert [(change.step, change.kind) for change in result.changes] == [
        ("Plugin activates", "write")
    ]
    runs = next(runs for runs in compared if runs.name == "Plugin activates")
    assert len({str(lines["write"]) for lines in runs.news}) == len(runs.news) > 2


@pytest.mark.parametrize(("misses", "is_removed"), [(2, False), (99, True)])
async def test_a_form_is_gone_only_if_no_round_finds_it(
    run, make_plugin, monkeypatch, misses, is_removed
):
    code = """
        add_shortcode( 'join', fn() => '<form method="post"><input name="who"><button>Go</button></form>' );
    """
    tries, replay = Counter(), Replayer.replay

    async def by_chance(replayer, journey, *more, **options):
        trace = await replay(replayer, journey, *more, **options)
        is_new = b"// New" in b"".join(trace.source.plugin.files.values())
        tries[key := key_of_journey(journey)] += is_new
        if is_new and trace.action.kind == "form" and tries[key] <= misses:
            return replace(trace, obstacle="the form is not there")
        return trace

    monkeypatch.setattr(Replayer, "replay", by_chance)
    old = make_plugin(code)
    new = make_plugin(f"// New{code}")
    result = await run(new, audit=True, test_mode="cli", compare_with=str(old))
    assert [change.kind for change in result.changes] == ["removed"] * is_removed


async def test_a_journey_that_cannot_be_done_again_is_named(run, make_plugin, monkeypatch):
    code = "add_shortcode( 'price', fn() => 'It costs 25' );"
    replay = Replayer.replay

    async def only_once(replayer, journey, *more, **options):
        trace = await replay(replayer, journey, *more, **options)
        is_new = b"2500" in b"".join(trace.source.plugin.files.values())
        is_lost = not is_new and trace.action.kind == "content" and key_of_journey(journey) in done
        done.update([] if is_new else [key_of_journey(journey)])
        return replace(trace, obstacle="the page is not there") if is_lost else trace

    done = set()
    monkeypatch.setattr(Replayer, "replay", only_once)
    old, new = make_plugin(code), make_plugin(code.replace("25", "2500"))
    result = await run(new, audit=True, test_mode="cli", compare_with=str(old))
    assert "comparing the shortcode [price]: it could not be done again" in result.audit.skipped


async def test_what_differs_from_site_to_site_is_no_change_in_a_picture(run, make_plugin):
    code = """
        register_activation_hook( __FILE__, fn() => add_option( 'club_key', md5( wp_rand() ) ) );
        add_shortcode( 'key', fn() => '<p class="old">' . get_option( 'club_key' ) . '</p>
            <p><input size="40" value="' . home_url() . '"></p>' );
    """
    old, new = make_plugin(code), make_plugin(code.replace('"old"', '"new"'))
    result = await run(new, audit=True, test_mode="both", compare_with=str(old))
    assert (result.status, told(result)) == ("passed", [])


async def test_another_status_and_a_route_that_is_gone_are_changes(run, make_plugin):
    route = """register_rest_route( 'a/v1', '/%s',
        array( 'permission_callback' => %s, 'callback' => 'answer' ) );"""
    code = "function answer() { return 'Fine'; } add_action( 'rest_api_init', function () { %s } );"
    kept, gone = route % ("kept", "'__return_true'"), route % ("gone", "'__return_true'")
    old, new = make_plugin(code % (kept + gone)), make_plugin(code % kept.replace("true", "false"))
    found = told(await run(new, audit=True, compare_with=str(old)))
    assert ("status", "HTTP 200", "HTTP 401") in found
    assert [kind for kind, before, _ in found if "/gone" in before] == ["removed"]


@pytest.mark.parametrize(("new", "after"), [("reply.total", ["undefined"]), ("reply['sum']", [])])
async def test_what_a_script_shows_after_a_click_is_compared(run, make_plugin, new, after):
    old = make_plugin(COUNTER, files={"counter.js": SCRIPT})
    changed = make_plugin(COUNTER, files={"counter.js": SCRIPT.replace("reply.sum", new)})
    result = await run(changed, audit=True, compare_with=str(old))
    assert [change.after.split()[-1] for change in result.changes] == after


async def test_clicks_that_the_old_version_cannot_repeat_are_named(run, make_plugin, monkeypatch):
    replay = Replayer.replay

    async def without_the_button(replayer, journey, *more, **options):
        trace = await replay(replayer, journey, *more, **options)
        is_lost = trace.action.kind == "browser" and not trace.action.explores
        return replace(trace, obstacle="nobody could click") if is_lost else trace

    monkeypatch.setattr(Replayer, "replay", without_the_button)
    old, new = (make_plugin(COUNTER, files={"counter.js": SCRIPT + end}) for end in ("", "// New"))
    result = await run(new, audit=True, compare_with=str(old))
    assert any(re.match(r"comparing the .* in a browser", line) for line in result.audit.skipped)
