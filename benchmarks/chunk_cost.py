"""Processor time to lay out and paint one streamed chunk, under 10 messages and under 10,000."""

import asyncio
import time
from statistics import median

from textual.app import App

from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.transcript import Entry

CHUNKS = 100


class OneTranscript(App):
    def compose(self):
        yield Transcript()


async def milliseconds_per_chunk(messages):
    async with OneTranscript().run_test(size=(100, 40)) as pilot:
        transcript = pilot.app.query_one(Transcript)
        transcript.set_entries([Entry("subject", "model", f"Message {n}. " + "word " * 50) for n in range(messages)])
        await pilot.pause(0.3)
        started = time.process_time()
        for words in range(CHUNKS):
            transcript.set_live([Entry("subject", "model", "word " * words)])
            await asyncio.sleep(1 / 30)
        return (time.process_time() - started) / CHUNKS * 1000


trials = [[asyncio.run(milliseconds_per_chunk(messages)) for messages in (10, 10_000)] for _ in range(3)]
few, many = map(median, zip(*trials, strict=True))
print(f"a chunk costs {few:.1f} ms at 10 messages, {many:.1f} ms at 10,000: {many / few:.2f}× (target: at most 1.5×)")
