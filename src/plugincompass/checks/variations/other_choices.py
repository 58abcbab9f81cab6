"""A record is made with other choices in its lists, and looked at where it was shown before."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from plugincompass.checks.explore.deeper import is_record
from plugincompass.checks.explore.forms import Refill, refilled
from plugincompass.checks.explore.plans import Steps, variation
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.filling import Style
from plugincompass.checks.variations.showing import showing
from plugincompass.checks.variations.uses import subject_of

_MOST_CHOICES = 4
_MOST_LOOKS = 4


@variation
def other_choices(visit: Visit, site: SiteMap) -> Iterator[Steps]:
    action = visit.action
    if (
        action.form
        and not action.change
        and is_record(visit)
        and site.is_new("choices", subject_of(action))
    ):
        yield _choosing(visit, site)


def _choosing(visit: Visit, site: SiteMap) -> Steps:
    """For as long as that reaches new code."""
    for choice in range(1, _MOST_CHOICES + 1):
        if not (other := refilled(visit, Style(choice=choice), "choice")):
            return
        visits = [(yield (*visit.journey[:-1], other))]
        for *before, look in islice(showing(visit, visits[0], site), _MOST_LOOKS):
            visits.append(
                (yield (*before, replace(look, change=Refill("choice"), detail=other.detail)))
            )
        if choice > 1 and not any(one.has_run_new_code for one in visits):
            return
