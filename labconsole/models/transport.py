"""One HTTP request through the openai SDK, which takes half a second to import and so is loaded on use."""

import asyncio
from typing import Any

import httpx2
import openai

from labconsole.models.endpoint import Endpoint, on_this_machine
from labconsole.models.faults import Fault, from_body, misconfigured
from labconsole.models.stream import Reply, collect

_KEPT_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_CONNECTIONS_PER_POOL = 4
_STREAM = openai.AsyncStream[object]


class Transport:
    def __init__(self, endpoint: Endpoint, url: str, key: str) -> None:
        self._endpoint, self._url = endpoint, url
        self._headers = endpoint.headers(key)
        if endpoint.constraint == "grammar":
            # llama.cpp closes a connection after a streamed reply without saying so, and a reuse would fail.
            self._headers["connection"] = "close"
        self._tls = httpx2.create_ssl_context() if url.startswith("https") else False
        self._clients: list[openai.AsyncOpenAI] = []
        self._free: list[openai.AsyncOpenAI] = []

    def _open(self) -> None:
        # Several small pools: one pool's bookkeeping grows with the square of its connections.
        http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=10),
            verify=self._tls or not self._url.startswith("http:"),
            follow_redirects=False,
            trust_env=not on_this_machine(self._url),
            event_hooks={"request": [self._own_headers_only]},
        )
        client = openai.AsyncOpenAI(api_key="unused", base_url=self._url, max_retries=0, http_client=http)
        self._clients.append(client)
        self._free += [client] * _CONNECTIONS_PER_POOL

    async def _own_headers_only(self, request: httpx2.Request) -> None:
        """The SDK adds OpenAI's key, organisation and custom headers from the environment, for any server."""
        for name in [name for name in request.headers if name.lower() not in _KEPT_HEADERS]:
            del request.headers[name]
        request.headers.update(self._headers)

    async def send(self, body: dict[str, Any], reply: Reply) -> None:
        if not self._free:
            self._open()
        client = self._free.pop()
        try:
            # The SDK's plain `post`: its typed `create` copies every message, which is slow on long histories.
            request = {"model": self._endpoint.name, "stream": True, **body}
            async with (
                asyncio.timeout(self._endpoint.timeout),
                await client.post(
                    "/chat/completions", cast_to=object, body=request, stream=True, stream_cls=_STREAM
                ) as stream,
            ):
                await collect(stream.response.aiter_bytes(), reply)
        except openai.APIStatusError as error:
            raise from_body(error.body, error.status_code, error.response.headers) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise misconfigured("cannot reach the server") from None
            raise Fault("the connection was lost") from None
        except TimeoutError:
            raise Fault(f"no complete reply within {self._endpoint.timeout:g} s") from None
        except (httpx2.HTTPError, httpx2.StreamError, OSError):
            raise Fault("the connection was lost in mid-reply") from None
        finally:
            self._free.append(client)

    async def close(self) -> None:
        for client in self._clients:
            await client.close()
