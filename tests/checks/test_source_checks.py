"""The analysis behind the checks of the source, on a small made-up WordPress."""

import random

import pytest

from plugincompass.plugins.bundle import Bundle
from plugincompass.source import hooking
from plugincompass.source.definitions import Class, Definitions, Hook, Part
from plugincompass.source.plugin_source import PluginSource
from plugincompass.source.requirements import Requirements
from plugincompass.source.undefined import UndefinedNames

PHP_FUNCTIONS = ("function_exists", "class_exists", "defined", "fdiv", "get_called_class")
PHP = Part(functions=dict.fromkeys(PHP_FUNCTIONS, ""))
CORE = Part(
    functions={"add_action": "1.2.0", "str_contains": "5.9.0", "wp_admin_notice": "6.4.0"},
    classes={
        "WP_Error": Class(methods={"add": ""}),
        "WP_User": Class(methods={"__call": ""}),
        "wpdb": Class(methods={"get_row": ""}),
    },
    constants=["ABSPATH"],
    hooks={
        "init": Hook(1, ""),
        "wp_head": Hook(1, ""),
        "wp_ajax_*": Hook(1, ""),
        "user_*": Hook(3, ""),
    },
)
OWN = Part(functions={"own": "", "has_it": ""})


def site(code, headers=None, other=""):
    files = {"a.php": f"<?php {code}".encode(), "other.php": f"<?php {other}".encode()}
    return PluginSource(Bundle("a", "a.php", headers or {}, files)), Definitions(PHP, CORE, OWN)


def undefined(code, other="", has_class=False):
    source, definitions = site(code, other=other)
    if has_class:
        definitions = Definitions(PHP, CORE, Part(classes={"Shop": Class()}))
    names = UndefinedNames(source, definitions)
    return [str(f.use.names[-1]) for file in ("a.php", "other.php") for f in names.in_file(file)]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("defined('ABSPATH') || exit; gone();", "gone()"),
        ("if (class_exists('Absent')) {} else { gone(); }", "gone()"),
        ("if (function_exists('add_action')) { gone(); }", "gone()"),
        ("add_action('init', 'own'); function own() { echo GONE; }", "GONE"),
        ("namespace A; new WP_Error();", "A\\WP_Error"),
        ("function own() { global $wpdb; $wpdb->get_rows(); }", "wpdb::get_rows()"),
        ("function own() { $e = new WP_Error(); $e->put(); }", "WP_Error::put()"),
    ],
)
def test_a_name_that_exists_nowhere_is_found(code, name):
    assert undefined(code) == [name]


@pytest.mark.parametrize(
    "code",
    [
        "if (!function_exists('gone')) { return; } gone();",
        "$has = class_exists('Gone'); $has && gone();",
        "function has_it() { return defined('GONE'); } if (has_it()) { gone(); }",
        "add_action('acf/init', 'own'); function own() { gone(); }",
        "add_action('acf/init', function () { gone(); });",
        "namespace A; use WP_Error as E; new E(); add_action();",
        'try {} catch (Gone $e) {} $e instanceof Gone; echo Gone::class, "$e[key]";',
        "$u = new WP_User(); $u->anything(); WP_CLI::log(); imagecreate();",
        "if ('Gone' === get_called_class()) { new Gone(); }",
        "if ($wpdb->use_mysqli) {} else { mysql_get_client_info(); }",
        "function own($e) { if (!$e) { $e = new WP_Error(); } $e->put(); }",
    ],
)
def test_what_is_not_proved_is_not_reported(code):
    assert undefined(code) == []


def test_a_file_is_as_guarded_as_its_require():
    assert undefined("", "add_action('init', 'own'); function own() { gone(); }") == []
    assert undefined("require 'other.php';", "gone();") == ["gone()"]
    assert undefined("if (defined('GONE')) require 'other.php';", "gone();") == []


def test_a_class_is_a_leftover_if_a_loaded_file_declares_it_too():
    old = "class Shop { function __construct() { gone(); } }"
    assert undefined("new Shop();", old, has_class=True) == ["gone()"]
    assert undefined("class Shop {} new Shop();", old, has_class=True) == []


def test_a_file_whose_require_is_commented_out_is_a_leftover():
    lists_a_folder, slip = (
        "namespace A; \\function_exists('glob(');",
        "namespace A; new WP_Error();",
    )
    assert undefined(lists_a_folder, slip) == ["A\\WP_Error"]
    assert undefined(f"{lists_a_folder} // require __DIR__ . '/other.php';", slip) == []


@pytest.mark.parametrize(
    ("code", "wordpress", "too_new"),
    [
        ("$a?->b;", "6.0", ["8.0"]),
        ("fdiv();", "6.0", ["8.0"]),
        ("str_contains();", "5.8", ["8.0"]),
        ("str_contains();", "5.9", []),
        ("wp_admin_notice();", "6.0", ["6.4.0"]),
        ("function_exists('wp_admin_notice') && wp_admin_notice();", "6.0", []),
        ("if (PHP_VERSION_ID >= 80000) { fdiv(); }", "6.0", []),
    ],
)
def test_the_plugin_is_held_to_its_header(code, wordpress, too_new):
    headers = {"Requires PHP": "7.4", "Requires at least": wordpress}
    assert [use.version for use in Requirements(*site(code, headers)).in_file("a.php")] == too_new


@pytest.mark.parametrize(
    ("hook", "meant"),
    [
        ("wp_haed", "wp_head"),
        ("wp-head", "wp_head"),
        ("wp_ajax_no_priv_save", "wp_ajax_nopriv_save"),
        ("bp_head", None),
        ("wp_ajax_save", None),
    ],
)
def test_a_slip_in_a_hook_is_told_from_another_plugins_hook(hook, meant):
    assert hooking.meant_hook(*site(f"add_action('{hook}', 'own');"), hook) == meant


def test_one_shared_word_does_not_make_a_hook_wordpresss():
    assert hooking.passed_arguments(*site(""), "user_switching_redirect_to") is None
    assert hooking.passed_arguments(*site(""), "wp_ajax_save") == 1


def test_one_dropped_character_is_a_slip_and_two_are_not():
    chance = random.Random(1)
    for _ in range(200):
        word = "".join(chance.choices("abc_", k=8))
        at = chance.randrange(7)
        assert hooking.is_one_slip(word, word[:at] + word[at + 1 :])
        assert not hooking.is_one_slip(word, word[:at] + word[at + 2 :])


def test_a_callbacks_needs_are_read_from_its_declaration():
    source, definitions = site("add_action('init', 'own', 10, 3); function own($a, $b, $c = 1) {}")
    (hooked,) = hooking.hookings_in(source, "a.php")
    assert hooked.accepted == 3
    assert hooking.required_arguments(hooking.callback_of(source, hooked).node) == 2
    assert hooking.passed_arguments(source, definitions, "init") == 1
