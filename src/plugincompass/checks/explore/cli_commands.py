"""The plugin's own WP-CLI commands."""

import shlex
from collections.abc import Iterator

from pydantic import ValidationError

from plugincompass.checks.actions.action import Action, command
from plugincompass.checks.explore.plans import Steps, offering
from plugincompass.checks.explore.site_map import SiteMap, State
from plugincompass.checks.explore.values import value_for_input
from plugincompass.checks.registry import check
from plugincompass.findings.records import Callback, ProbeData
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import Input

_LISTING = """wp eval 'require PLUGINCOMPASS_CODE . "/wp-cli/own-commands.php";' 2>/dev/null"""
_MOST_FLAGS = 3


class _Argument(ProbeData):
    type: str
    name: str = ""
    optional: bool = False


class _Command(Callback):
    words: list[str]
    arguments: list[_Argument]


class _Commands(ProbeData):
    commands: list[_Command]


@check("cli-commands", "crash")
@offering("calls")
def cli_commands(state: State, site: SiteMap) -> Iterator[Steps]:
    """Runs each of the plugin's WP-CLI commands, with the arguments that it requires, and then with
    each of its flags."""
    if site.source.find_text("add_command"):
        yield _each_command(state, site)


def _each_command(state: State, site: SiteMap) -> Steps:
    listing = Action(
        "listing WP-CLI's commands", "other", "cli-commands", command(_LISTING), is_lookup=True
    )
    told = (yield (listing,)).trace.output.text.rpartition("\n")[2]
    try:
        commands = _Commands.model_validate_json(told).commands
    except ValidationError:
        site.skip("the plugin's WP-CLI commands", "they could not be listed", is_untried=True)
        return
    for one in commands:
        flags = [a.name for a in one.arguments if a.type == "flag" and a.name != "yes"]
        for flag in ("", *flags[:_MOST_FLAGS]):
            if (state.is_fresh and not flag) or site.has_more_to_reach(one):
                visit = yield state.then(_running(one, flag))
                if not visit.trace.is_sound or not (state.is_fresh or visit.has_run_new_code):
                    break


def _running(one: _Command, flag: str) -> Action:
    words, is_made_up = ["wp", *one.words, *[f"--{flag}"] * bool(flag)], False
    for argument in one.arguments:
        if argument.type == "flag" and argument.name == "yes":
            words.append("--yes")
        elif not argument.optional and argument.type in ("positional", "assoc"):
            value, is_made_up = value_for_input(Input(argument.name, "either")).sent, True
            words.append(f"--{argument.name}={value}" if argument.type == "assoc" else str(value))
    # Without a synopsis, nothing says what it requires.
    is_declared = not is_made_up and (one.arguments or not one.parameters)
    return Action(
        f"command wp {' '.join(one.words)}",
        "other",
        "cli-commands",
        # It may refuse, and only a crash counts.
        command(f"{shlex.join(words)} || true"),
        callback=one,
        trust={},
        other_trust=Trust.DECLARED if is_declared and not flag else Trust.GUESSED,
        detail=f" with --{flag}" * bool(flag),
    )
