"""What a page holds, and what is typed into it, is what the server reads."""

from email import message_from_bytes, policy
from html import escape
from urllib.parse import parse_qsl, urlsplit

from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from plugincompass.checks.forms.parsing import forms_in, quoted_for_css
from plugincompass.checks.forms.sending import Entries, submission
from plugincompass.checks.site.request import File

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
PAGE = "http://site.test/page/?old=1"
MULTIPART = 'method="post" enctype="multipart/form-data"'
texts = st.text(" aZ0&=+%#;'\"<>\\/[]é😀", max_size=8)
names = st.text("ab_-[] é", min_size=1, max_size=6)
encodings = st.sampled_from(["", 'method="POST"', MULTIPART])
MARKUP = {
    "text": '<input name="{0}" value="{1}">',
    "hidden": '<input type="hidden" name="{0}" value="{1}">',
    "textarea": '<textarea name="{0}">{1}</textarea>',
    "ticked": '<input type="checkbox" name="{0}" value="{1}" checked>',
    "select": '<select name="{0}"><option>other<option value="{1}" selected>It</select>',
    "unticked": '<input type="checkbox" name="{0}" value="{1}">',
    "disabled": '<input name="{0}" value="{1}" disabled>',
    "in disabled fieldset": '<fieldset disabled><input name="{0}" value="{1}"></fieldset>',
}
UNSENT = ("unticked", "disabled", "in disabled fieldset")


def sent(encoding, controls, entries):
    inner = "".join(MARKUP[kind].format(escape(n), escape(v)) for kind, n, v in controls)
    (form,) = forms_in(f"<form {encoding}>{inner}</form>", PAGE)
    request = submission(form, entries, PAGE, "anonymous")
    if encoding == MULTIPART:
        return [(name, content.decode()) for name, _, content in parts_of(request)]
    query = request.body.decode() if encoding else urlsplit(request.url).query
    return parse_qsl(query, keep_blank_values=True)


def parts_of(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    for part in message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts():
        name = part["Content-Disposition"].params["name"]
        yield name, part.get_filename(), part.get_payload(decode=True)


@quick
@given(encodings, st.lists(st.tuples(st.sampled_from(list(MARKUP)), names, texts), max_size=6))
def test_an_untouched_form_sends_what_the_page_holds_in_order(encoding, controls):
    expected = [(name, value) for kind, name, value in controls if kind not in UNSENT]
    assert sent(encoding, controls, Entries()) == expected


@quick
@given(encodings, st.dictionaries(names, st.none() | st.lists(texts, max_size=3), max_size=5))
def test_what_is_typed_arrives_and_the_rest_is_kept(encoding, lines):
    typed = {name: "\n".join(value) for name, value in lines.items() if value is not None}
    expected = [(n, "kept" if v is None else "\r\n".join(v)) for n, v in lines.items()]
    assert sent(encoding, [("textarea", n, "kept") for n in lines], Entries(typed)) == expected


@quick
@given(encodings, st.dictionaries(texts, st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_a_list_ticks_those_boxes_and_no_others(encoding, boxes):
    controls = [("ticked" if was else "unticked", "a[]", v) for v, (was, _) in boxes.items()]
    chosen = [value for value, (_, is_wanted) in boxes.items() if is_wanted]
    assert sent(encoding, controls, Entries({"a[]": chosen})) == [("a[]", v) for v in chosen]


@quick
@given(st.binary(max_size=40))
def test_a_file_arrives_byte_for_byte(content):
    (form,) = forms_in(f"<form {MULTIPART}><input type=file name=f></form>", PAGE)
    request = submission(form, Entries(files={"f": File("é.bin", content)}), PAGE, "anonymous")
    assert list(parts_of(request)) == [("f", "é.bin", content)]


@quick
@given(st.text(" af0'\"\\]\n\t\x01é😀", min_size=1, max_size=8))
def test_a_quoted_value_selects_its_element_alone(value):
    page = LexborHTMLParser(f'<p id=it title="{escape(value)}"><p title="{escape(value)}x">')
    assert [node.id for node in page.css(f"[title={quoted_for_css(value)}]")] == ["it"]
