import pytest

from plugincompass.models.problems import Problem


def chosen(resolution):
    return [f"{found.slug} {found.version}" for found in resolution.dependencies]


async def refusal(work, source, code):
    with pytest.raises(Problem) as caught:
        await work
    assert (caught.value.source, caught.value.code) == (source, code)
    return str(caught.value)
