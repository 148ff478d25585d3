"""The program that holds a model: llama.cpp's server, on a free loopback port.

It reads its settings, the key among them, as a line of JSON, and answers with its address. It runs as
a script, so that it imports nothing of ours.
"""

import json
import os
import signal
import sys
from typing import Any

# A pass over this many tokens of prompt takes a second or two, and each pass reports its progress.
_BATCH = 128


def main() -> None:
    import xllamacpp  # type: ignore[import-untyped]

    settings: dict[str, Any] = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.api_keys = [settings["key"]]
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # errors alone
    params.warmup = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.n_batch = params.n_ubatch = _BATCH

    # The slots draw on one pool, so one call alone can have all of it. They keep their text between calls.
    params.n_ctx, params.n_parallel = settings["window"], settings["slots"]
    params.kv_unified = True
    params.cache_idle_slots = False
    params.cache_ram_mib = 0
    params.slot_save_path = settings["folder"] + os.sep

    server = xllamacpp.Server(params)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # it has nothing to save
    print("\n" + json.dumps({"url": server.listening_address}), flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
