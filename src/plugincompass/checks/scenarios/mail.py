"""Assertions on the mail that a step sent."""

from collections.abc import Sequence
from email import message_from_string, policy

from plugincompass.checks.site.session import head_and_tail
from plugincompass.checks.site.step import Step
from plugincompass.findings.records import Mail
from plugincompass.models.assertions import Assertions, ExpectedMail


def check_mail(step: Step, expected: Assertions, sent: Sequence[Mail]) -> None:
    came = " and ".join(repr(_short(mail.text)) for mail in sent[:3]) or "no mail"
    lacking = [text for text in expected.mail_contains if not any(text in m.text for m in sent)]
    for wanted in lacking:
        step.fail(f"Expected mail that contains {wanted!r}; got {came}.")
    is_in_one = any(all(text in mail.text for text in expected.mail_contains) for mail in sent)
    if expected.mail_contains and not (lacking or is_in_one):
        advice = "To expect them in one mail, write mail: [{to: …, subject: …, body: …}]."
        step.warn_of_weakness("mail_contains is met only by different mails together.", advice)
    if expected.mail_count not in (None, len(sent)):
        step.fail(f"Expected {expected.mail_count} mails; got {len(sent)}: {came}.")
    for one in expected.mail:
        misses = min((_misses(one, _parsed(mail)) for mail in sent), key=len, default=["no mail"])
        if misses:
            said = one.model_dump(exclude_defaults=True)
            step.fail(f"Expected a mail with {said}; got {', '.join(misses)}.")


def _parsed(mail: Mail) -> Mail:
    """What PHP's own mail() sent comes as one text."""
    if mail.to or mail.subject:
        return mail
    message = message_from_string(mail.text, policy=policy.default)
    names = [name for part in message.walk() if (name := part.get_filename())]
    parts = {"to": str(message["to"]), "subject": str(message["subject"]), "attachments": names}
    return mail.model_copy(
        update=parts | {"body": mail.text.replace("\r\n", "\n").partition("\n\n")[2]}
    )


def _misses(expected: ExpectedMail, mail: Mail) -> list[str]:
    misses = []
    # Within a list of recipients, ada@example.com is not met by nada@example.com.
    addresses = mail.to.lower().replace(",", " ").replace("<", " ").replace(">", " ").split()
    wanted = (expected.to or "").lower()
    if wanted and not (
        wanted in addresses
        if "@" in wanted[1:] and " " not in wanted
        else wanted in mail.to.lower()
    ):
        misses.append(f"the recipient {mail.to!r}")
    for part in ("subject", "body"):
        if (getattr(expected, part) or "") not in getattr(mail, part):
            misses.append(f"the {part} {_short(getattr(mail, part))!r}")
    if {*expected.attachments} - {*mail.attachments}:
        misses.append(f"the attachments {mail.attachments}")
    return misses


def _short(text: str) -> str:
    return " ".join(head_and_tail(text, 240, 60).split())
