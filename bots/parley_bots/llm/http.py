"""What the providers that are called over plain HTTP have in common."""

from typing import Any, TypeVar

import httpx2
import msgspec

from parley_bots.llm.failures import Rejected, Unreachable, Unreadable
from parley_bots.llm.settings import ModelSettings

T = TypeVar("T")


class HttpProvider:
    def __init__(self, settings: ModelSettings, path: str) -> None:
        """`path` replaces that of the server's address, whose query, such as an `api-version`, is kept."""
        self._settings = settings
        self._url = httpx2.URL(settings.base_url or "").copy_with(path=path)
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {settings.key}"} if settings.key else {},
            timeout=None,
            trust_env=not settings.runs_locally,
        )

    async def _post(self, body: dict[str, Any], reply_type: type[T]) -> T:
        """Raises `Unreachable`, `Rejected` or `Unreadable`."""
        try:
            response = await self._http.post(self._url, json=body)
        except httpx2.HTTPError as error:
            raise Unreachable(
                f"can't reach {self._settings.label}: {str(error) or type(error).__name__}"
            ) from None
        if not response.is_success:
            raise Rejected(response.status_code, response.headers, response.text)
        try:
            return msgspec.json.decode(response.text, type=reply_type)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unreadable(self._settings.label, error) from None

    async def close(self) -> None:
        await self._http.aclose()
