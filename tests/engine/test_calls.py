"""Routes, actions, shortcodes, blocks and widgets are called with valid input."""

import re

CHECKS = ["rest-routes", "handlers", "shortcodes", "blocks", "widgets"]
# Each «broken|sound» is one fault, and its repair.
PLUGIN = r"""
class Desk_Widget extends WP_Widget {
    function __construct() { parent::__construct('desk', 'Desk'); }
    function form($i) {
        foreach (['title', 'note'] as $key) {
            printf('<input name="%s" value="%s">', $this->get_field_name($key), esc_attr($i[$key] ?? ''));
        }
    }
    function update($new, $old) { return ['title' => $new['title'], «|'note' => $new['note']»]; }
    function widget($args, $i) { echo esc_html($i['title'] ?? ''); }
}
add_action('widgets_init', fn() => register_widget('Desk_Widget'));
add_action('rest_api_init', function () {
    $open = ['permission_callback' => fn() => current_user_can('edit_posts')];
    register_rest_route('desk/v1', '/tickets', $open + ['methods' => 'POST',
        'args' => ['title' => ['type' => 'string', 'required' => true]],
        'callback' => function ($request) {
            return ['id' => wp_insert_post(['post_type' => 'ticket', 'post_title' => $request['title']])];
        }]);
    register_rest_route('desk/v1', '/tickets/(?P<id>\d+)', $open + ['methods' => 'GET, DELETE',
        'callback' => function ($request) {
            if (get_post_type((int) $request['id']) !== 'ticket') { return null; }
            return count(«get_option('desk_tags')|get_option('desk_tags', [])»);
        }]);
    register_rest_route('desk/v1', '/ping', $open + ['callback' => function () {
        «echo 'debug: here';|»
        return ['ok' => true];
    }]);
});
add_shortcode('desk', function ($atts) {
    $a = shortcode_atts(['layout' => 'list'], $atts);
    if ($a['layout'] === 'grid') {
        return implode(',', «get_option('desk_columns')|[]»);
    }
    return '<b data-nonce="' . wp_create_nonce('desk') . '">desk</b>';
});
add_action('init', function () {
    register_block_type('desk/card', [
        'attributes' => ['size' => ['type' => 'string', 'enum' => ['s', 'l'], 'default' => 's']],
        'render_callback' => function ($attributes) {
            return $attributes['size'] === 'l' ? «desk_large()|'large'» : 'small';
        }]);
});
add_action('wp_ajax_desk_note', function () {
    check_ajax_referer('desk', 'desk_key');
    $notes = get_option('desk_notes'«|, []»);
    if ($_POST['mode'] === 'show') { wp_send_json_success(); }
    if ($_POST['mode'] === 'add') {
        array_push($notes, sanitize_text_field($_POST['message']));
    }
    wp_send_json_success();
});
// Only our guess at an id makes this fail.
add_action('wp_ajax_desk_owner', function () {
    $user = get_user_by('login', $_POST['owner']);
    wp_send_json_success($user->has_cap('read'));
});
"""


def version(side):
    return re.sub(r"«(.*?)\|(.*?)»", lambda found: found[side], PLUGIN)


async def test_each_fault_is_found_and_can_be_repeated(run, make_plugin):
    broken, sound = make_plugin(version(1)), make_plugin(version(2))
    result = await run(broken, enable_checks=CHECKS)
    lines = (broken / "sample.php").read_text().splitlines()
    blamed = " ".join(lines[error.line - 1] for error in result.errors)
    for code in (
        "function update",
        "desk_tags",
        "debug:",
        "desk_columns",
        "desk_large",
        "array_push",
    ):
        assert code in blamed, result.audit
    assert len(result.errors) == 6, [(e.code, e.line, e.step) for e in result.errors]
    for error in result.errors:
        assert (await run(broken, *error.reproduce)).status == "failed", error
    every = [scenario for error in result.errors for scenario in error.reproduce]
    repaired = await run(sound, *every, enable_checks=CHECKS)
    assert (repaired.status, repaired.errors) == ("passed", [])
