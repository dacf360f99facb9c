"""How the engine uses the machine: JAX's settings, the compilation cache and the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import jax
from platformdirs import user_cache_path

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# The next two settings are read when JAX first computes. If it already has, fits are slower but as correct.
# Compile a loop over trials as one kernel, instead of dispatching each operation in it: twice as fast.
# The lower level of optimisation compiles in two thirds of the time, and its kernels are as quick.
if "xla_backend_extra_options" not in (_flags := os.environ.get("XLA_FLAGS", "")):
    os.environ["XLA_FLAGS"] = (
        "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000 "
        f"--xla_backend_optimization_level=1 {_flags}"
    )
# Compute on the calling thread, so that several threads use several cores.
jax.config.update("jax_cpu_enable_async_dispatch", False)

if jax.config.values["jax_compilation_cache_dir"] is None:
    jax.config.update("jax_compilation_cache_dir", str(user_cache_path("wary") / "compiled"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)

compile_kernel = partial(jax.jit, compiler_options={"xla_cpu_prefer_vector_width": 512})

_pool = ThreadPoolExecutor(CORES, thread_name_prefix="wary-fit")


def in_parallel(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of each item, on all cores. JAX and NumPy release the interpreter while they compute."""
    return list(map(function, items) if min(len(items), CORES) <= 1 else _pool.map(function, items))
