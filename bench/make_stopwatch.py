"""Writes the C source of a library that times each call into libpolyad.

It defines each public function that returns a status or frees something, and passes the call on.
Loaded ahead of libpolyad, it measures the Python package as it is shipped.

Usage: make_stopwatch.py OUTPUT
"""

import re
import sys
from pathlib import Path

PREAMBLE = """#define _GNU_SOURCE
#include "bench/clock.h"

#include <dlfcn.h>
#include <polyad/ica.h>

double stopwatch_seconds;
int64_t stopwatch_laps;

// The library's calls to its own public functions come here too, from its other threads as well.
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_outside;

__attribute__((constructor)) static void watch_this_thread(void) {
    is_outside = true;
}

static inline double begin(void) {
    if (!is_outside)
        return 0;
    is_outside = false;
    return now();
}

static inline void end(const double *start) {
    if (*start == 0)
        return;
    stopwatch_seconds += now() - *start;
    stopwatch_laps++;
    is_outside = true;
}

// The seconds that reading the clock adds to a lap, outside what the lap measures.
double stopwatch_cost(void);
double stopwatch_cost(void) {
    enum { LAPS = 1000 };
    stopwatch_seconds = 0;
    const double started = now();
    for (int lap = 0; lap < LAPS; lap++)
        end(&(double){begin()});
    return (now() - started - stopwatch_seconds) / LAPS;
}
"""

WRAPPER = """
{result} {name}({parameters}) {{
    static __typeof__({name}) *_Atomic next;
    if (!next)
        next = dlsym(RTLD_NEXT, "{name}");
    __attribute__((cleanup(end))) const double started = begin();
    return next({arguments});
}}
"""


def wrappers(header: str) -> str:
    declared = re.findall(r"POLYAD_API (polyad_status|void)\s+(\w+)\(([^()]*)\);", header)
    return "".join(
        WRAPPER.format(
            result=result,
            name=name,
            parameters=parameters,
            arguments=", ".join(re.findall(r"(\w+)(?:,|$)", parameters)),
        )
        for result, name, parameters in declared
        if result == "polyad_status" or name.endswith("_free")
    )


if __name__ == "__main__":
    output = Path(sys.argv[1])
    headers = sorted(Path(__file__).resolve().parents[1].glob("*/include/polyad/*/*.h"))
    output.write_text(PREAMBLE + "".join(wrappers(header.read_text()) for header in headers))
