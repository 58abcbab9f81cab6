"""A result's blocks are not serialised with it, so they travel beside it in the outcome."""

from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter

from plugincompass.models.result import MeasuredBlock, RunResult

_BLOCKS = TypeAdapter(list[MeasuredBlock])


def pack_blocks(results: Sequence[RunResult]) -> dict[str, bytes]:
    return {
        f"coverage/{number}.json": _BLOCKS.dump_json(result.coverage._blocks)
        for number, result in enumerate(results)
        if result.coverage
    }


def unpack_blocks(results: Sequence[RunResult], files: Mapping[str, bytes]) -> None:
    for number, result in enumerate(results):
        if result.coverage:
            result.coverage._blocks = _BLOCKS.validate_json(files[f"coverage/{number}.json"])
