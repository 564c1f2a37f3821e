"""A loopback TCP proxy that delays both directions, standing in for Binder's distance."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from tests.browser.harness import free_port


@contextmanager
def delayed(url, round_trip_ms):
    """Give another address for the loopback server at `url`, with that much added latency."""
    loop, port = asyncio.new_event_loop(), free_port()

    async def relay(reader, writer):
        pending = asyncio.Queue()

        async def deliver():
            while True:
                due, chunk = await pending.get()
                await asyncio.sleep(due - loop.time())
                if not chunk:
                    return writer.close()
                writer.write(chunk)

        delivery = loop.create_task(deliver())
        with suppress(ConnectionError):
            while chunk := await reader.read(1 << 20):
                pending.put_nowait((loop.time() + round_trip_ms / 2000, chunk))
        pending.put_nowait((loop.time(), b""))
        await delivery

    async def connect(reader, writer):
        upstream = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        await asyncio.gather(relay(reader, upstream[1]), relay(upstream[0], writer))

    threading.Thread(target=loop.run_forever, daemon=True).start()
    starting = asyncio.start_server(connect, "127.0.0.1", port)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        loop.call_soon_threadsafe(server.close)
