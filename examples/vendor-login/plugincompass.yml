# Read by: plugincompass test examples/vendor-login
test_scenarios:
  - name: Visitors get the login page
    type: endpoint
    url: /vendor-login
    selector: "form input[name='log']"
    assertions:
      status_code: 200
      contains: [Vendor login, vendor-login.css]

  - name: The shortcode shows the form
    type: shortcode
    shortcode: "[vendor_login]"
    selector: ".vendor-login input[name='pwd']"

  - name: Administrators get the settings page
    type: admin_page
    url: /wp-admin/options-general.php?page=vendor-login
    selector: .wrap h1
    expected_text: Vendor Login
    assertions:
      contains: [vendor_login_heading]

  - name: The ajax action knows who is logged in
    type: ajax
    action: vendor_login_status
    nonce_action: vendor_login_status
    assertions:
      contains: ['"success":true', '"logged_in":true']

  - name: Activation saved the rewrite rule
    type: custom
    wp_cli_command: wp rewrite list --match=/vendor-login --format=csv
    assertions:
      contains: ["index.php?vendor_login=1"]
