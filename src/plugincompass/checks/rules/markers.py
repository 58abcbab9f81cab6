"""An inert value that shows where a quote or a tag is taken for more than text."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from plugincompass.checks.actions.action import Change
from plugincompass.checks.forms.sample_values import token_for
from plugincompass.checks.site.request import Page


@dataclass(frozen=True)
class Marker:
    # The field, parameter or attribute that carries it.
    key: str

    @property
    def word(self) -> str:
        """probe/markers.php knows it by its first three letters."""
        return f"zqa{token_for(self.key)[2:]}"

    def text(self, start: str = "1", *, with_tags: bool = True) -> str:
        """After either kind of quote, the word is an attribute in HTML and a name in SQL."""
        word = self.word
        tags = f"</textarea></script><{word}>" if with_tags else ""
        return f"{start} {word}' {word}='\" {word}=\"{tags}"

    @property
    def selector(self) -> str:
        return f"{self.word}, [{self.word}]"


@dataclass(frozen=True)
class Marking(Change):
    """The journey's last action sent these markers, or opened a page after they were stored."""

    is_ordinary = False
    markers: Sequence[Marker]
    # Such as "the attribute '{}' of the shortcode [x]", and "A contributor".
    carrier: str
    sender: str
    # False for a role with unfiltered_html, which may store whatever markup it likes.
    must_be_escaped: bool = True
    # False where only the sender could see the answer, since the request needs their own nonce.
    answer_counts: bool = True
    is_later_page: bool = False

    def naming(self, marker: Marker) -> str:
        return self.carrier.replace("{}", marker.key, 1)


def became_markup(page: Page, markers: Collection[Marker]) -> Iterator[tuple[Marker, str]]:
    """Each that is an element or an attribute of the page, and which of the two."""
    shown = [marker for marker in markers if marker.word in page.text]
    if shown and page.is_html and "content-disposition" not in page.headers:
        for marker in shown:
            if node := page.document.css_first(marker.selector):
                yield marker, "an element" if node.tag == marker.word else "an attribute"


def for_shortcode(text: str) -> str:
    """WordPress decodes these in an attribute, so that they pass a contributor's filters."""
    return "".join(f"\\x{ord(letter):02x}" if letter in "\"'<>[]" else letter for letter in text)
