"""Traces that are written down by hand, and a site that answers each control from a script."""

import httpx

from plugincompass.checks.actions.action import Action, scenario
from plugincompass.checks.actions.output import Output
from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.ownership import OwnForm
from plugincompass.checks.forms.parsing import forms_in
from plugincompass.checks.site.coverage import LiveCoverage
from plugincompass.checks.site.request import Page, Request
from plugincompass.checks.verdict.confirm import controlled
from plugincompass.findings.interpret import interpret
from plugincompass.findings.policy import Doubt
from plugincompass.findings.records import Records, Reply, Write
from tests.judging.support import blame_for, own


def action(kind="page", url="/", user="anonymous", keys=None, check="sample", **fields):
    return Action(kind, kind, check, scenario("endpoint", user, url=url, **(keys or {})), **fields)


def trace(done, *records, text="<p>Hello", status=200, code="", after=None, **more):
    blame, url = blame_for(code), done.scenario["url"]
    records, kind = Records(records), more.pop("content_type", "text/html")
    page = Page(f"http://s{url}", status, text, httpx.Headers({"content-type": kind}))
    page.records = records
    request = Request(url, user=done.user)
    if fields := done.scenario.get("fields"):
        request = request.with_form(fields)
    faults, coverage = list(interpret(records, blame)), LiveCoverage(blame.source)
    return Trace(done, after, blame, coverage, [(request, page)], records, faults, **more)


def sending(html, fields, *records, url="/wp-admin/options.php", after=None, **more):
    """The trace of a form that is sent from the page that holds it."""
    (form,) = forms_in(html, "http://s/")
    page = trace(action("own page"), text=html, after=after)
    sent = action("form", url, keys={"fields": fields}, form=OwnForm(form), continues=True)
    return trace(sent, *records, after=page, output=Output("", form=form), **more)


def write(key, value, verb="update", table="options"):
    query = f"{verb.upper()} wp_{table} SET value = '{value}' WHERE name = '{key}'"
    return Write(verb=verb, table=table, key=key, query=query, sqlite=True, stack=[own()])


def reply(**data):
    return Reply(data=data)


async def verdicts(rule, seen, control=None):
    """Each finding's code and level. `control` gives the trace for a control's journey."""

    async def play(journey):
        return control(journey)

    faults = [await controlled(suspicion, play) for suspicion in rule(seen)]
    return [(f.type.code, f.level) for f in faults if f.doubt is not Doubt.DISPROVED]
