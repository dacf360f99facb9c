"""Many players at a human pace against one `wary serve`, with the clients on the same machine.

    python -m tests.benchmarks.server_load asteroids [--nginx] [--postgres postgresql://USER@127.0.0.1:PORT]
    python -m tests.benchmarks.server_load bart

A game player saves a trial every 4 s, and its latency counts from when it was due. A BART player acts 0.3 to
0.9 s after each answer, and rests 1.2 s more after each balloon.
"""

import argparse
import asyncio
import gc
import json
import time
from contextlib import ExitStack
from itertools import count
from random import Random

from tests.benchmarks.crowd import (
    Line,
    allow_many_files,
    enrol,
    game_records,
    spread,
    stored_records,
    study,
    upload,
)
from tests.nginx import nginx
from tests.servers import Served, cpu_seconds, free_port

PLAYERS = {"asteroids": 2000, "bart": 500}
TRIAL_SECONDS = 4
CONNECTING_AT_ONCE = 200


async def fly(line, token, rng, start, end, records):
    due = start + rng.uniform(0, TRIAL_SECONDS)
    for record in records:
        if due > end:
            return
        await asyncio.sleep(due - time.monotonic())
        reply = await line.send(upload(token, [record]))
        yield time.monotonic() - due
        assert json.loads(reply)["next_seq"] == record["seq"] + 1
        due += TRIAL_SECONDS


async def pump(line, token, rng, start, end, _records):
    due, rung = start + rng.uniform(0, 2), 0
    for seq in count(1):
        if due > end:
            return
        await asyncio.sleep(due - time.monotonic())
        action = {"action": "bank" if rung >= rng.randint(5, 14) else "pump", "rt": 412.5, "hidden": False}
        reply = json.loads(await line.send(upload(token, [{"seq": seq, "data": action}])))
        yield time.monotonic() - due
        assert reply["next_seq"] == seq + 1
        rung = reply["view"]["rung"]
        due = time.monotonic() + rng.uniform(0.3, 0.9) + (0 if rung else 1.2)


async def crowd(port, tokens, play, seconds, records, tls=None):
    lines, latencies = [], []
    while waiting := tokens[len(lines) :][:CONNECTING_AT_ONCE]:
        lines += await asyncio.gather(*(Line.to(port, tls) for _ in waiting))
    start = time.monotonic() + 1

    async def person(number):
        async for latency in play(
            lines[number], tokens[number], Random(number), start, start + seconds, records
        ):
            latencies.append(latency)

    outcomes = await asyncio.gather(*map(person, range(len(tokens))), return_exceptions=True)
    for line in lines:
        line.transport.abort()
    return latencies, [error for error in outcomes if error]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=PLAYERS)
    parser.add_argument("--players", type=int)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--postgres", help="A server on which a scratch database may be made")
    parser.add_argument("--nginx", action="store_true", help="Over HTTPS, through the files in deploy/")
    options = parser.parse_args()
    allow_many_files()

    with study([{"kind": options.task}], options.postgres) as app:
        tokens = enrol(app, options.players or PLAYERS[options.task])
        play, records = (fly, game_records(app)) if options.task == "asteroids" else (pump, None)
        with Served(app.config["STUDY_FOLDER"]) as server, ExitStack() as stack:
            port, tls = server.port, None
            if options.nginx:
                port = free_port()
                tls = stack.enter_context(
                    nginx(app.config["STUDY_FOLDER"] / "nginx", server.port, port)
                ).trust
            gc.disable()  # the client's own pauses would count as the server's
            server_cpu, own_cpu = cpu_seconds(server.process.pid), time.process_time()
            latencies, errors = asyncio.run(crowd(port, tokens, play, options.seconds, records, tls))
            server_cpu, own_cpu = cpu_seconds(server.process.pid) - server_cpu, time.process_time() - own_cpu
            print(server.log, end="")
        lost = len(latencies) - stored_records(app)

    database = "PostgreSQL" if options.postgres else "SQLite"
    print(
        f"{len(tokens)} {options.task} players for {options.seconds:.0f} s on {database}"
        + ", through nginx" * options.nginx
    )
    print(f"{len(latencies)} uploads, {len(latencies) / options.seconds:.0f} a second: {spread(latencies)}")
    print(f"{len(errors)} errors, {lost} lost. CPU-seconds: Wary {server_cpu:.1f}, clients {own_cpu:.1f}")
    raise SystemExit(repr(errors[0]) if errors else bool(lost))


if __name__ == "__main__":
    main()
