"""Processor time to lay out and paint one streamed chunk of Markdown, under 10 messages and under 10,000."""

import asyncio
import random
import time
from statistics import median

from textual.app import App

from labconsole.tui.widgets.transcript import Transcript
from labconsole.views.transcript import Entry

CHUNKS = 100
REPLY = """## My reasoning
- If I **Push**, I earn *$400* or `$0`, which depends on whether the other player keeps their word this time.
- If I **Pull**, I earn at least $300.

| move | against Push | against Pull |
|---|---|---|
| Push | $400 | $0 |
| Pull | $700 | $300 |

"""


class OneTranscript(App):
    def compose(self):
        yield Transcript()


async def milliseconds_per_chunk(messages, arrived=0):
    async with OneTranscript().run_test(size=(100, 40)) as pilot:
        transcript = pilot.app.query_one(Transcript)
        transcript.set_entries([Entry("subject", "model", f"Message **{n}**.\n{REPLY}") for n in range(messages)])
        await pilot.pause(0.3)
        # No two of its lines are alike, nor like another trial's, so nothing is remembered from before.
        reply = "".join(REPLY.replace("Pu", f"{random.random():.4f}") for _ in range(20))
        transcript.set_live([Entry("subject", "model", reply[:arrived])])
        started = time.process_time()
        for chunk in range(CHUNKS):
            transcript.set_live([Entry("subject", "model", reply[: arrived + 5 * chunk])])
            await asyncio.sleep(1 / 30)
        return (time.process_time() - started) / CHUNKS * 1000


cases = [(10, 0), (10_000, 0), (10, 3500)]
trials = [[asyncio.run(milliseconds_per_chunk(*case)) for case in cases] for _ in range(3)]
few, many, late = map(median, zip(*trials, strict=True))
print(f"a chunk costs {few:.1f} ms at 10 messages, {many:.1f} ms at 10,000: {many / few:.2f}× (target: at most 1.5×)")
print(f"and {late:.1f} ms after the reply's first 3,500 characters: {late / few:.2f}×")
