"""The ability scenario: run it in a REST request, whether or not the REST API shows it."""

from plugincompass.checks.actions.output import Output, page_output
from plugincompass.checks.actions.requests import check_status
from plugincompass.checks.site.replies import Abilities
from plugincompass.checks.site.request import Request, is_visitor
from plugincompass.checks.site.step import Step
from plugincompass.models.scenario import Scenario


async def run_ability(step: Step, scenario: Scenario) -> Output:
    name, user = scenario.ability, scenario.acting_user
    request = Request("/wp-json/wp/v2/types", user=user)
    if not is_visitor(user):
        nonce = (await step.session.login(user)).nonces["wp_rest"]
        request = request.with_headers({"X-WP-Nonce": nonce})
    step.result.command = f"run {name} as {user}"
    page = await step.request(request.with_call("ability", ability=name, input=scenario.input))
    step.show(page)
    if (known := page.reply(Abilities)) and name not in known.names:
        step.fail(
            f"Expected the ability {name}; registered are: {', '.join(known.names) or 'none'}."
        )
    elif not known and page.status < 400 and not page.records.has_crash:
        step.fail(f"Expected the ability {name} to run; the request ended before it.")
    else:
        check_status(step, scenario, page)
    return page_output(page)
