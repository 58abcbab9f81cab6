"""Inline code belongs to whoever printed it."""

from tests.support import line_of, step

PRINTER = r"""
add_shortcode( 'quote', fn() => "<script>alert('x);</script>" );
add_shortcode( 'handler', fn() => '<button onclick="alert(\'y);">Go</button>' );
add_shortcode( 'named', fn( $a ) => "<script>greet('{$a['who']}');</script>" );
add_shortcode( 'grammar', fn() => '<script>var = ' . time() . ';</script>' );
add_shortcode( 'click', fn() => '<button onclick="go(,' . time() . ')">Go</button>' );
add_shortcode( 'file', fn() => '<script src="' . plugins_url( 'a.js', __FILE__ ) . '"></script>' );
add_shortcode( 'sound', fn() => '<b hidden onclick="go({{id}})"></b><script type="text/html">(</script>' );
add_action( 'admin_menu', fn() => add_menu_page( 'Own', 'Own', 'read', 'own', function () { ?>
    <h1>Own</h1><script>
    var sound = 1;
    say('admin);
    </script>
<?php } ) );
"""
ADMIN = "/wp-admin/admin.php?page=own"


def places(result):
    return {(f.file, f.line) for f in result.errors if f.code == "js_exception"}


async def test_open_quotes_fail_without_a_browser(run, make_plugin):
    plugin = make_plugin(PRINTER)
    codes = ["quote", "handler", '[named who="O\'Brien"]', "sound"]
    scenarios = [{"name": code, "type": "shortcode", "shortcode": code} for code in codes]
    result = await run(plugin, *scenarios, {"name": "admin", "type": "admin_page", "url": ADMIN})
    texts = ("'quote'", "'handler'", "'named'", "say('admin")
    assert places(result) == {("sample.php", line_of(plugin, text)) for text in texts}
    assert step(result, "sound").status == "passed"


async def test_the_browser_places_any_syntax_error(run, make_plugin):
    plugin = make_plugin(PRINTER, files={"a.js": "\nbroken(;"})
    tags = ["quote", "handler", "grammar", "click", "file", "sound"]
    make = "wp post create --post_status=publish --post_name=$t --post_content=[$t]"
    setup = [f"set -f; for t in {' '.join(tags)}; do {make}; done"]
    tests = [{"name": tag, "url": f"/{tag}/"} for tag in tags] + [{"url": ADMIN}]
    # The front page must not show the posts.
    setup.append("wp option update show_on_front page; wp option update page_on_front 2")
    result = await run(plugin, test_mode="both", setup=setup, visual_tests=tests)
    texts = ("'quote'", "'handler'", "'grammar'", "'click'", "say('admin")
    assert places(result) == {("a.js", 2), *(("sample.php", line_of(plugin, t)) for t in texts)}
    assert step(result, "sound").status == "passed"


async def test_anothers_syntax_error_on_the_plugins_screen_is_not_the_plugins(run, make_plugin):
    noisy = make_plugin(
        """add_action( 'admin_footer', fn() => print( "<script>alert('x);</script>" ) );""", "noisy"
    )
    plugin = make_plugin(
        """add_action( 'admin_menu', fn() => add_menu_page( 'Own', 'Own', 'read', 'own',
            fn() => print( "<h1 onclick=\\"alert('x');\\">Own</h1>" ) ) );"""
    )
    result = await run(
        plugin,
        test_mode="both",
        visual_tests=[{"url": ADMIN}],
        required_plugins=[{"plugin_slug": "noisy", "source_url": str(noisy)}],
    )
    assert (result.status, [f.source for f in result.warnings]) == ("passed", ["core"])
