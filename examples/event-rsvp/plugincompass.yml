# Read by: plugincompass test examples/event-rsvp
setup:
  - wp user create lovelace ada@example.com --role=subscriber
  - wp user create babbage charles@example.com --role=subscriber
  - wp option update admin_email organiser@example.com

test_scenarios:
  - name: The settings are saved
    type: form
    url: /wp-admin/options-general.php?page=event-rsvp
    fields: {event_rsvp_name: Winter Gala, event_rsvp_capacity: 4}
    wp_cli_command: wp option list --search='event_rsvp_*' --format=csv
    assertions:
      contains: ['event_rsvp_name,"Winter Gala"', "event_rsvp_capacity,4"]

  - name: The form names the event
    type: shortcode
    shortcode: event_rsvp
    selector: .event-rsvp h2
    expected_text: Winter Gala

  - name: A member replies with a photo, and gets a mail
    type: form
    shortcode: event_rsvp
    user: lovelace
    fields: {guest_name: Ada, guest_email: ada@example.com, seats: 2}
    files:
      photo: {name: ada.png}
    expected_text: Your seats are booked
    assertions:
      mail_count: 1
      mail:
        - {to: ada@example.com, subject: "Confirmed: Winter Gala", body: "Seats booked for you: 2"}

  - name: A file that is no image is refused
    type: form
    shortcode: event_rsvp
    fields: {guest_name: Eve, guest_email: eve@example.com}
    files:
      photo: {name: notes.txt, content: No nuts}
    expected_text: The photo must be a PNG or JPEG image
    assertions: {stores: false, mail_count: 0}

  - name: A visitor replies
    type: form
    shortcode: event_rsvp
    fields: {guest_name: Zoë, guest_email: zoe@example.com}
    expected_text: Your seats are booked
    assertions: {stores: true}

  - name: Nobody books more seats than are left
    type: form
    shortcode: event_rsvp
    fields: {guest_name: Max, guest_email: max@example.com, seats: 2}
    expected_text: There are not enough seats left
    assertions: {stores: false, mail_count: 0}

  - name: The organiser sees the guests
    type: admin_page
    url: /wp-admin/tools.php?page=event-rsvp-guests
    assertions:
      selector_count: {tr.event-rsvp-guest: 2, a.event-rsvp-photo: 1}
    capture:
      photo: {selector: a.event-rsvp-photo, attribute: href}
      export: {selector: a.event-rsvp-export, attribute: href}

  - name: The photo is served
    type: endpoint
    url: "{photo}"
    assertions:
      headers: {Content-Type: image/png}

  - name: The export is a CSV file
    type: endpoint
    url: "{export}"
    user: administrator
    assertions:
      headers: {Content-Type: text/csv, Content-Disposition: guests.csv}
      equals: |-
        Name,Email,Seats
        Ada,ada@example.com,2
        Zoë,zoe@example.com,1

  - name: A member cannot export
    type: endpoint
    url: /wp-admin/admin-post.php?action=event_rsvp_export
    user: babbage
    nonce_action: event_rsvp_export
    assertions: {status_code: 403}

  - name: REST gives the organiser every reply
    type: endpoint
    url: /wp-json/event-rsvp/v1/replies
    user: administrator
    assertions:
      json_length: {replies: 2}
      json: {"replies[0].seats": 2, "replies[1].name": Zoë}

  - name: REST gives visitors none
    type: endpoint
    url: /wp-json/event-rsvp/v1/replies
    assertions: {status_code: 401}

  - name: A member sees her own reply
    type: endpoint
    url: /wp-json/event-rsvp/v1/mine
    user: lovelace
    assertions:
      json_length: {replies: 1}
      json: {"replies[0].email": ada@example.com}

  - name: Another member does not see it
    type: endpoint
    url: /wp-json/event-rsvp/v1/mine
    user: babbage
    assertions:
      json: {replies: []}

  - name: The daily digest is sent
    type: custom
    wp_cli_command: wp cron event run event_rsvp_digest
    assertions:
      mail_count: 1
      mail:
        - {to: organiser@example.com, subject: Replies to Winter Gala, body: 3 of 4 seats are taken}
