"""Faults for what goes wrong in the browser."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, unquote, urlsplit

from plugincompass.findings import types
from plugincompass.findings.blame import Blame
from plugincompass.findings.fault import Fault, Origin, ScriptError
from plugincompass.findings.inline_code import SYNTAX_ERROR, SYNTAX_HINT, printer_of
from plugincompass.findings.records import Frame
from plugincompass.source.source_maps import original_place

_NO_DOLLAR = re.compile(r"\$ is not (a function|defined)|find variable: \$")
_STACK_LINE = re.compile(r"(https?://\S+?):(\d+):(\d+)\)?$", re.M)
_UNRESOLVED = re.compile(r"specifier [\"“](.+?)[\"”]")
_MODULE_SYNTAX = re.compile(r"outside a module|top level of a module|(token|keyword) 'export'")
_SHORTEST_TELLING_LINE = 12


@dataclass
class BrowserError:
    # exception, console, asset or request.
    kind: str
    message: str
    # Of URLs, innermost first. For an asset or request, what was asked for.
    stack: list[Frame]
    body: bytes = b""
    # The page, when one of its inline scripts is in the stack.
    page: str = ""
    page_source: str = ""
    blocked_scripts: list[str] = field(default_factory=list)
    # A call to a host that is not allowed, which had failed just before.
    blocked_call: str = ""
    # One for each frame, where the browser gave them.
    columns: list[int] = field(default_factory=list)
    # For a script's request: the stack that sent it, and the start of what came back.
    sender: "BrowserError | None" = None
    reply: str = ""


def thrown(text: str) -> BrowserError:
    """An exception, from its message and stack as a browser prints them."""
    places = _STACK_LINE.findall(text)
    stack = [Frame(url, int(line)) for url, line, _ in places] or [Frame("", 0)]
    columns = [int(column) for _, _, column in places]
    return BrowserError("exception", text.partition("\n")[0], stack, columns=columns)


def is_unexplained(error: BrowserError, fault: Fault) -> bool:
    return bool(error.page) and fault.origin.source == "core"


def put_down_to_plugin(error: BrowserError, fault: Fault, blame: Blame) -> None:
    """For an error in a page's own code, which the page does not have without the plugin."""
    line = next(frame.line for frame in error.stack if frame.file == error.page)
    fault.origin = printer_of(error.page_source, line, blame)


def browser_fault(error: BrowserError, blame: Blame) -> Fault:
    if error.kind in ("asset", "request"):
        return _failed_request(error, blame)
    origin = origin_of(error, blame)
    subject = message = error.message[:500].replace(blame.site.url, "")
    details = ScriptError(lacks_dollar=bool(_NO_DOLLAR.search(error.message)))
    if origin.source != "plugin" and error.stack[0].file:
        message += f" (in {blame.shorten_url(error.stack[0].file)}:{error.stack[0].line})"
    is_missing = re.search(r"not defined|undefined|not a (function|constructor)", error.message)
    is_offline = re.search(r"Failed to fetch|NetworkError|Load failed", error.message)
    # A script logs that its call failed, and a WebSocket that never opened cannot send.
    follows_call = error.blocked_call and (error.kind == "console" or "WebSocket" in error.message)
    lacks_script = error.blocked_scripts and is_missing and not details.lacks_dollar
    if is_offline or follows_call or lacks_script:
        needed = (
            ", ".join(dict.fromkeys(error.blocked_scripts)) or error.blocked_call or "another host"
        )
        hint = f"It probably needs {needed}, which was blocked. List the host in allow_http."
        return Fault(types.JS_BLOCKED, replace(origin, source="host"), message, hint, subject)
    if error.kind == "console":
        return Fault(types.JS_CONSOLE_ERROR, origin, f"Console error: {message}", subject=subject)
    hint = types.JS_EXCEPTION.remedy
    if error.page and not error.columns and error.message.startswith(SYNTAX_ERROR):
        hint, subject = SYNTAX_HINT, SYNTAX_ERROR
    elif not error.columns and error.message.startswith(SYNTAX_ERROR):
        # The audit finds the same without a browser.
        hint, subject = syntax_hint(error.message), SYNTAX_ERROR
    elif _UNRESOLVED.search(error.message):
        hint = (
            "Register the module with wp_enqueue_script_module(), and list what it imports. A "
            "classic theme prints the import map in the footer."
        )
    elif details.lacks_dollar:
        hint = "WordPress's jQuery does not define $. Wrap the code in ( function ( $ ) { ... } )( jQuery );"
    elif "jQuery is not defined" in error.message:
        hint = "Name jquery among the script's dependencies in wp_enqueue_script()."
    return Fault(types.JS_EXCEPTION, origin, f"Uncaught {message}", hint, subject, details)


def syntax_hint(message: str) -> str:
    """For a file that does not parse."""
    if _MODULE_SYNTAX.search(message):
        return (
            "This file is a module, but is loaded as a classic script. Load it with "
            "wp_enqueue_script_module(), or load a file that is built from it."
        )
    return (
        "A browser runs nothing of a file that does not parse. Correct it, or load the built file."
    )


def origin_of(error: BrowserError, blame: Blame) -> Origin:
    for frame, column in zip(error.stack, error.columns, strict=False):
        file = blame.of_url(frame.file, frame.line).file
        if file and (place := original_place(blame.plugin.files, file, frame.line, column)):
            return Origin("plugin", *place)
        # Frames of a library that is bundled with the script are passed over.
        if file and b"sourceMappingURL" not in blame.plugin.files.get(file, b""):
            break
    origins = [
        _of_inline_script(error.page_source, frame.line, blame)
        if frame.file == error.page
        else blame.of_url(frame.file, frame.line)
        for frame in error.stack
    ]
    # jQuery reports an exception in a ready handler from its own file, with the stack in the text.
    for url, line in re.findall(r"(https?://\S+?):(\d+):\d+", error.message):
        origins.append(blame.of_url(url, int(line)))
    for source in ("plugin", "dependency"):
        if origin := next((origin for origin in origins if origin.source == source), None):
            return origin
    # The browser names no place for an import that it cannot resolve.
    if unresolved := _UNRESOLVED.search(error.message):
        imports = [f"{word} {q}{unresolved[1]}{q}" for word in ("from", "import") for q in "'\""]
        return blame.of_text(*imports) or blame.of_script_text(*imports) or Origin("core")
    return Origin("core")


def _of_inline_script(page: str, line: int, blame: Blame) -> Origin:
    """A script that PHP printed is the plugin's if the plugin holds the same line."""
    lines = page.split("\n")
    text = lines[line - 1] if 0 < line <= len(lines) else ""
    pieces = sorted((piece.strip() for piece in re.split(r"</?script[^>]*>", text)), key=len)
    telling = [piece for piece in pieces[::-1] if len(piece) >= _SHORTEST_TELLING_LINE]
    holding = [spot for piece in telling[:3] for spot in blame.source.lines_holding(piece)]
    if not holding:
        return Origin("core")
    # Several templates may hold that line, and the lines around it tell which printed this one.
    near = [
        one.strip().encode(errors="replace")
        for one in lines[max(0, line - 10) : line + 10]
        if one.strip()
    ]
    files = blame.plugin.files
    return Origin(
        "plugin", *max(holding, key=lambda spot: sum(one in files[spot[0]] for one in near))
    )


def _failed_request(error: BrowserError, blame: Blame) -> Fault:
    url = error.stack[0].file
    origin, shown = blame.of_url(url, 0), blame.shorten_url(url)
    if origin.source != "dependency":
        body = error.body.decode(errors="replace")
        query = parse_qs(f"{urlsplit(url).query}&{body}")
        query.setdefault("action", re.findall(r'name="action"\s+([\w-]+)', body))
        route = unquote(urlsplit(url).path).partition("/wp-json/")[2]
        names = [*query.get("action", []), "/".join(route.split("/")[:2])]
        if error.kind == "asset":
            names = [unquote(urlsplit(url).path).rpartition("/")[2]]
        is_cores = origin.source == "core" and re.search(
            r"wp-(includes|admin)/.*\.(js|css)|wp/v2", url
        )
        telling = [] if is_cores else [name for name in names if len(name) > 4]
        quoted = (f"{mark}{name}{mark}" for name in telling for mark in "'\"")
        named = blame.of_text(*telling) or blame.of_script_text(*quoted)
        named = named or (None if is_cores or origin.source != "core" else _sender_of(error, blame))
        origin = named or (blame.main_file if origin.source == "plugin" else origin)
    if error.kind == "asset":
        kind, message = types.ASSET_MISSING, f"{shown} does not load: {error.message}."
    else:
        sender = _sender_of(error, blame) if origin.source == "plugin" else None
        by = f", which {sender.file}:{sender.line} sends," if sender else ""
        reply = " ".join(re.sub(r"<style.*?</style>|<[^>]*>", " ", error.reply, flags=re.S).split())
        reply = reply and f" The reply begins: {blame.shorten(reply)[:200]}"
        kind, message = (
            types.REQUEST_FAILED,
            f"A request to {shown}{by} failed: {error.message}.{reply}",
        )
    return Fault(kind, origin, message, subject=shown)


def _sender_of(error: BrowserError, blame: Blame) -> Origin | None:
    """What apiFetch itself calls is middleware, which every script's request passes through."""
    if not (sent := error.sender):
        return None
    inner = max(
        (n + 1 for n, frame in enumerate(sent.stack) if "/api-fetch" in frame.file), default=0
    )
    sender = origin_of(replace(sent, stack=sent.stack[inner:], columns=sent.columns[inner:]), blame)
    return sender if sender.source == "plugin" and sender.line else None
