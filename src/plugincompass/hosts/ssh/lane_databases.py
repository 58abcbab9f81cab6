"""Offering a database for each lane, and removing them. Each gives the lines to report."""

from collections.abc import Callable

from plugincompass.hosts.ssh.agent import Agent


async def offer_lane_databases(
    agent: Agent, lanes: int, confirm: Callable[[str], bool]
) -> list[str]:
    found = await agent.call("lane_databases")
    question = (
        f"Make a database for each lane ({lanes} in all), to keep test sites out of the host's?"
    )
    # An earlier yes stands, so missing ones are made again without asking.
    if not (found["count"] or (found["is_allowed"] and confirm(question))):
        return []
    answer = await agent.call("make_lane_databases", count=lanes)
    done = [f"Made a database for {answer['made']} of the lanes."] if answer["made"] else []
    if answer["refusal"]:
        done.append(f"Some lanes will share a database, as the server said: {answer['refusal']}")
    return done


async def remove_lane_databases(agent: Agent) -> list[str]:
    count = await agent.call("drop_lane_databases")
    return ["Removed the lanes' databases."] if count else []
