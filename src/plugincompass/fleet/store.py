"""The shared folder or bucket. All that is large or secret travels through it, not Temporal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from plugincompass.models.paths import expand_home
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings
from plugincompass.storage.locks import remove_tree


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (BaseError, PermissionError) as error:
        cause = str(error).partition("\n")[0][:300]
        raise HostError(
            "artifacts_unreachable",
            f"The store in TEST_ARTIFACT_URL cannot be used: {cause}",
            "Check that it exists and that this user may write there. For S3, check the AWS_ "
            "variables.",
        ) from error


class Store:
    def __init__(self, settings: Settings) -> None:
        url = settings.artifact_url.get_secret_value() if settings.artifact_url else ""
        self._objects: LocalStore | S3Store
        with _explaining():
            if url.startswith("s3://"):
                self._objects = S3Store.from_url(url, retry_config={"max_retries": 4})
            elif url.startswith("file:///"):
                self._objects = LocalStore.from_url(url, mkdir=True)
            elif url and "://" not in url:
                self._objects = LocalStore(expand_home(url).absolute(), mkdir=True)
            else:
                raise InvalidRequest(
                    "invalid_setting",
                    "A fleet needs TEST_ARTIFACT_URL to name a folder or an s3:// bucket.",
                    "Set it to a place that every caller and worker can read and write.",
                )

    async def put(self, name: str, content: bytes) -> None:
        with _explaining():
            await self._objects.put_async(name, content)

    async def get(self, name: str) -> bytes:
        try:
            with _explaining():
                return bytes(await (await self._objects.get_async(name)).bytes_async())
        except FileNotFoundError as error:
            raise HostError(
                "artifacts_unreachable",
                f"{name} is not in the store.",
                "Give callers and workers the same place in TEST_ARTIFACT_URL.",
            ) from error

    async def list(self, folder: str) -> dict[str, datetime]:
        """When each was written, in the order of their names."""
        with _explaining():
            found = await self._objects.list(folder).collect_async()
        return dict(sorted((item["path"], item["last_modified"]) for item in found))

    async def remove(self, *names: str) -> None:
        for name in names:
            with _explaining(), suppress(FileNotFoundError):
                await self._objects.delete_async(name)

    async def remove_folder(self, folder: str) -> None:
        await self.remove(*await self.list(folder))
        if isinstance(self._objects, LocalStore) and (root := self._objects.prefix):
            # With whatever a killed writer left half written, which no listing shows.
            remove_tree(Path(root, folder))
