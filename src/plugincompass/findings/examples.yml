# What `plugincompass explain` shows for each code, unless its FindingType has an example of its own.
activation_failed: |
  register_activation_hook( __FILE__, function () {
      wp_die( 'Enter your licence key first.' ); // Nobody can, before activation.
  } );
activation_output: |
  register_activation_hook( __FILE__, function () {
      echo 'Thank you for installing!';
  } );
asset_missing: |
  // The file is at js/shop.js.
  wp_enqueue_script( 'shop', plugins_url( 'assets/shop.js', __FILE__ ) );
block_crashes: |
  // TextControl is in wp.components, so it is undefined here.
  const { TextControl } = wp.blockEditor;
  registerBlockType( 'shop/note', { edit: () => createElement( TextControl ) } );
block_echoes: |
  register_block_type( 'shop/note', [
      'render_callback' => function () { echo '<p>Open today</p>'; },
  ] );
block_invalid: |
  // After a reload, save() gives other markup than what was stored.
  save: () => createElement( 'p', null, `Written at ${ Date.now() }` ),
block_not_registered: |
  // block.json names the block shop/note.
  registerBlockType( 'Note', { edit, save } );
callback_missing: |
  add_action( 'wp_footer', 'shop_footer' );
  function shop_print_footer() {}
capability_missing: |
  // Every subscriber can call this.
  add_action( 'wp_ajax_shop_reset', function () {
      check_ajax_referer( 'shop' );
      delete_option( 'shop_settings' );
  } );
checkout_failed: |
  public function process_payment( $order_id ) {
      wc_get_order( $order_id )->payment_complete();
      return true; // WooCommerce expects an array.
  }
cron_piles_up: |
  add_action( 'init', function () {
      wp_schedule_event( time(), 'daily', 'shop_cleanup' );
  } );
cron_without_callback: |
  wp_schedule_event( time(), 'daily', 'shop_cleanup' );
  add_action( 'shop_clean_up', 'shop_remove_old_carts' ); // Another name.
doing_it_wrong: |
  // At the top of the main file, long before wp_enqueue_scripts.
  wp_enqueue_style( 'shop', plugins_url( 'shop.css', __FILE__ ) );
early_output: |
  add_action( 'init', function () {
      echo '<!-- Shop 1.0 -->'; // No redirect or cookie can be sent after this.
  } );
filter_returns_nothing: |
  add_filter( 'the_content', function ( $content ) {
      $content .= '<p>Thank you for reading.</p>';
  } );
fixed_plugin_path: |
  require ABSPATH . 'wp-content/plugins/shop/includes/cart.php';
flush_on_every_request: |
  add_action( 'init', function () {
      add_rewrite_rule( '^cart/?$', 'index.php?pagename=basket', 'top' );
      flush_rewrite_rules();
  } );
form_failed: |
  wp_nonce_field( 'shop_save' );      // In the form.
  check_admin_referer( 'shop-save' ); // In its handler, under another name.
gateway_not_in_block_checkout: |
  // This alone reaches only the classic checkout.
  add_filter( 'woocommerce_payment_gateways', fn( $all ) => [ ...$all, Shop_Gateway::class ] );
hang: |
  while ( $query->have_posts() ) {
      the_title(); // Nothing calls $query->the_post(), so the loop never moves on.
  }
header_too_late: |
  // In an admin page's callback, after WordPress has printed the menu.
  wp_safe_redirect( admin_url( 'admin.php?page=shop' ) );
hook_arguments: |
  // Without a count, WordPress passes one argument.
  add_action( 'save_post', function ( $post_id, $post ) {} );
hook_misspelt: |
  add_action( 'wp_enqueue_script', 'shop_assets' ); // It is wp_enqueue_scripts.
hpos_unsupported: |
  $email = get_post_meta( $order_id, '_billing_email', true );
inaccessible_markup: |
  <!-- The field has no label, so a screen reader cannot name it. -->
  <input type="text" name="shop_coupon">
js_console_error: |
  if ( ! window.shopSettings ) {
      console.error( 'The settings were not loaded.' );
  }
js_exception: |
  // On a page with no cart, querySelector() gives null.
  document.querySelector( '.shop-cart' ).addEventListener( 'click', open );
json_broken: |
  add_action( 'wp_ajax_shop_count', function () {
      echo wp_json_encode( [ 'count' => 3 ] ); // WordPress adds a 0 after this.
  } );
link_failed: |
  $url = wp_nonce_url( $url, 'shop_delete_' . $id ); // In the list.
  check_admin_referer( 'shop_delete' );              // In the handler, without the id.
newer_than_declared: |
  // The header says "Requires PHP: 7.4", and match came with PHP 8.0.
  $label = match ( $status ) { 'paid' => 'Paid', default => 'Open' };
nonce_missing: |
  if ( current_user_can( 'manage_options' ) && isset( $_POST['shop_email'] ) ) {
      update_option( 'shop_email', sanitize_email( $_POST['shop_email'] ) );
  }
output_unescaped: |
  echo '<h2>Results for ' . $_GET['shop_search'] . '</h2>';
page_closed: |
  add_action( 'template_redirect', function () {
      if ( ! is_user_logged_in() ) {
          wp_die( 'We are back soon.', '', 503 );
      }
  } );
page_failed: |
  add_action( 'template_redirect', function () {
      wp_safe_redirect( home_url( '/welcome/' ) ); // That page redirects too.
      exit;
  } );
php_deprecated: |
  $page = get_page_by_title( 'Cart' ); // Deprecated since WordPress 6.2.
php_fatal: |
  $order = shop_find_order( $id ); // It is null if there is no such order.
  echo $order->total();
php_notice: |
  $last = end( explode( '.', $name ) ); // Only a variable can be passed by reference.
php_parse_error: |
  $total = 0 // The semicolon is missing.
  echo $total;
php_warning: |
  $settings = get_option( 'shop_settings', [] );
  echo $settings['currency']; // The key is not there until the settings are saved.
plugin_inactive: |
  add_action( 'admin_init', function () {
      if ( ! class_exists( 'WooCommerce' ) ) {
          deactivate_plugins( plugin_basename( __FILE__ ) );
      }
  } );
private_content_shown: |
  add_action( 'wp_ajax_nopriv_shop_preview', function () {
      wp_send_json( get_post( (int) $_GET['id'] )->post_content ); // Drafts too.
  } );
query_var_unknown: |
  add_rewrite_rule( '^cart/(\d+)/?$', 'index.php?shop_cart=$matches[1]', 'top' );
  $id = get_query_var( 'shop_cart' ); // Always empty: the variable is not registered.
reactivation_duplicates: |
  register_activation_hook( __FILE__, function () {
      wp_insert_post( [ 'post_type' => 'page', 'post_title' => 'Cart' ] );
  } );
request_failed: |
  // The handler is on wp_ajax_shop_count, so this gets HTTP 400.
  jQuery.post( ajaxurl, { action: 'shop-count' } );
rewrite_not_flushed: |
  // Nothing flushes on activation, so each book's address answers 404.
  add_action( 'init', fn() => register_post_type( 'book', [ 'public' => true ] ) );
scenario_failed: |
  # This fails if the page says "Your basket" instead.
  - name: The cart has its heading
    type: endpoint
    url: /cart/
    expected_text: Your cart
shortcode_echoes: |
  add_shortcode( 'shop_hours', function () {
      echo '<p>Open from nine to five</p>'; // It lands above the post's content.
  } );
sql_error: |
  // The column is called total.
  $wpdb->get_var( "SELECT SUM(amount) FROM {$wpdb->prefix}shop_orders" );
sql_injection: |
  $wpdb->get_row( "SELECT * FROM {$wpdb->prefix}shop_orders WHERE id = " . $_GET['id'] );
sql_missing_table: |
  // Nothing has created this table.
  $wpdb->get_results( "SELECT * FROM {$wpdb->prefix}shop_log" );
stylesheet_never_loaded: |
  // It is registered, and wp_enqueue_style( 'shop' ) is never called.
  wp_register_style( 'shop', plugins_url( 'shop.css', __FILE__ ) );
table_not_created: |
  // When a plugin is activated, plugins_loaded has already passed.
  add_action( 'plugins_loaded', fn() => register_activation_hook( __FILE__, 'shop_install' ) );
text_domain_mismatch: |
  // The header says "Text Domain: corner-shop".
  esc_html_e( 'Add to cart', 'corner_shop' );
undefined_name: |
  $name = sanitize_textfield( $name ); // It is sanitize_text_field().
update_deactivates: |
  shop/shop.php        # The main file in version 1, which sites have stored as active.
  shop/corner-shop.php # The main file in version 2.
update_lacks_column: |
  // Version 2 adds a column in shop_create_tables(), which no update calls.
  register_activation_hook( __FILE__, 'shop_create_tables' );
update_loses_data: |
  if ( get_option( 'shop_version' ) !== SHOP_VERSION ) {
      update_option( 'shop_settings', shop_defaults() ); // Over what the owner saved.
  }
value_lost: |
  update_post_meta( $id, '_shop_price', $price );    // When saving.
  $price = get_post_meta( $id, 'shop_price', true ); // In the form, under another key.
value_wiped: |
  add_action( 'save_post', function ( $id ) {
      // Quick Edit does not send this field.
      update_post_meta( $id, 'shop_price', sanitize_text_field( $_POST['shop_price'] ?? '' ) );
  } );
widget_value_lost: |
  public function update( $new, $old ) {
      return [ 'title' => sanitize_text_field( $new['title'] ) ]; // The form also has a count.
  }
plugin_check: |
  echo $title; // Reported as plugin_check.WordPress.Security.EscapeOutput.OutputNotEscaped.
phpunit_failed: |
  $this->assertSame( 120, shop_gross( 100 ) ); // The function gives 100.
plugin_not_built: |
  register_block_type( __DIR__ . '/build' ); // The checkout has only src/.
ability_output_invalid: |
  'output_schema'    => [ 'type' => 'integer' ],
  'execute_callback' => fn() => [ 'count' => shop_count() ], // An array is no integer.
personal_data_failed: |
  return [ 'data' => $items, 'done' => count( $items ) >= $batch ]; // It is done when there are fewer.
text_loses_slashes: |
  // update_post_meta() removes slashes itself, so the value needs wp_slash().
  update_post_meta( $id, 'links', wp_json_encode( $links ) );
script_request_refused: |
  // The handler calls check_ajax_referer( 'shop' ), which reads _ajax_nonce.
  jQuery.post( ajaxurl, { action: 'shop_save', nonce: shop.nonce } );
second_visitor_refused: |
  // This is 0 for every visitor.
  $has_voted = $wpdb->get_var( "SELECT id FROM $table WHERE user_id = " . get_current_user_id() );
shortcode_missing: |
  wp_insert_post( [ 'post_type' => 'page', 'post_content' => '[shop_list]' ] );
  add_shortcode( 'shop_items', 'shop_items' );
text_gains_slashes: |
  update_option( 'shop_notice', sanitize_text_field( $_POST['notice'] ) ); // Lacks wp_unslash().
