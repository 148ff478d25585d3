"""Times a debate-sized load on the embedded model: three seats side by side, then a synthesis.

    python benchmarks/embedded.py [MODEL] [--busy N] [--show]

Replies are held to a fixed number of tokens, so that runs compare. With --show they end by themselves
and are printed. GOMP_SPINCOUNT=300000 in the environment gives OpenMP's default way of waiting.
"""

import argparse
import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack

from swarm_tui.domain.node import NodeError, Request
from swarm_tui.nodes.kinds import build_node

SHARED = (
    "Question: should our web shop keep its sessions in Redis, or in the memory of each server?\n"
    "We run two servers behind a load balancer and deploy twice a day. About 4,000 people are signed in at "
    "the busiest hour. A lost session empties the shopping cart. Nobody on the team of three has run Redis, "
    "and a hosted one would cost 60 dollars a month. We expect to need a third server within a year."
)
PERSONAS = (
    "You are a reliability engineer. Argue for Redis, from what happens when a server fails.",
    "You are a frugal founder. Argue for memory, from cost and the small team's time.",
    "You are a sceptic. Argue that both are wrong, and that sessions belong in the existing database.",
)
TASK = "Give your position, your two best reasons and the main risk, in under 100 words."
SEAT_TOKENS, SYNTHESIS_TOKENS = 160, 260
NEVER_ENDING = "root ::= [a-zA-Z0-9 ,.'\\n-] root"


class Timed:
    """An Output that notes when the text began, and the longest silence."""

    def __init__(self):
        self.said = ""
        self.began = None
        self.last = time.perf_counter()
        self.longest_silence = 0.0

    def text(self, chunk):
        self.said += chunk
        self.began = self.began or time.perf_counter()
        self.working()

    reasoning = text

    def working(self, detail=""):
        now = time.perf_counter()
        self.longest_silence, self.last = max(self.longest_silence, now - self.last), now


async def ask(node, persona, task, tokens, show):
    output = Timed()
    limit, grammar = (2 * tokens, None) if show else (tokens, NEVER_ENDING)
    try:
        done = await node.call(Request(persona, task, SHARED, None, grammar, limit, seed=1), output)
        usage = done.usage
    except NodeError as error:
        if error.kind != "cut_off":
            raise
        usage = error.usage
    if show:
        print(f"--- {persona}\n{output.said}\n")
    return output, usage


async def step(name, calls):
    start = time.perf_counter()
    outputs, usages = zip(*await asyncio.gather(*calls), strict=True)
    end, began = time.perf_counter(), max(output.began for output in outputs)
    read, written = sum(u.input_tokens for u in usages), sum(u.output_tokens for u in usages)
    print(
        f"{name:10} {end - start:5.1f} s: {read} tokens of prompt in {began - start:.1f} s, "
        f"{written} written at {written / (end - began):.1f}/s, "
        f"longest silence {max(output.longest_silence for output in outputs):.1f} s"
    )
    return [output.said for output in outputs]


async def watch_the_loop(delays):
    """How late a 60 Hz timer fires, which is how a screen in this process would feel."""
    while True:
        before = time.perf_counter()
        await asyncio.sleep(1 / 60)
        delays.append(time.perf_counter() - before - 1 / 60)


async def measure(model, show):
    node = build_node({"name": "local", "gguf": model})
    delays = []
    try:
        start = time.perf_counter()
        await node.prepare(lambda progress: None)
        print(f"{'load':10} {time.perf_counter() - start:5.1f} s")
        watcher = asyncio.create_task(watch_the_loop(delays))
        answers = await step("seats", [ask(node, persona, TASK, SEAT_TOKENS, show) for persona in PERSONAS])
        task = "\n\n".join([*answers, "Weigh these three answers, and recommend one course."])
        await step("synthesis", [ask(node, "You are the moderator.", task, SYNTHESIS_TOKENS, show)])
        watcher.cancel()
        late = 1000 * sorted(delays)[len(delays) * 99 // 100]
        print(f"{'in all':10} {time.perf_counter() - start:5.1f} s; 99% of timers within {late:.0f} ms")
    finally:
        await node.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", default="smollm2-1.7b")
    parser.add_argument("--busy", type=int, default=0, help="cores that other processes keep busy")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        for _ in range(options.busy):
            stack.callback(
                stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"])).kill
            )
        asyncio.run(measure(options.model, options.show))


if __name__ == "__main__":
    main()
