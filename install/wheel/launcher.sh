#!/bin/sh
# Starts the polyad command, which lies in the Python package so as to find the wheel's libraries.
self=$0
[ ! -L "$self" ] || self=$(readlink -f -- "$self")
case $self in
*/*) scripts=${self%/*} ;;
*) scripts=. ;;
esac

# The command never uses OpenBLAS's threads, and the wheel's OpenBLAS cannot end them once started.
export OPENBLAS_NUM_THREADS=1

for packages in lib/@PYTHON@/site-packages lib64/@PYTHON@/site-packages lib/@PYTHON@/dist-packages .; do
    command=$scripts/../$packages/polyad/bin/polyad
    [ ! -x "$command" ] || exec "$command" "$@"
done

# In any other layout, ask Python. It would look in the current folder first.
package=$(python3 -c 'import sys
sys.path = [path for path in sys.path if path]
import importlib.util
print(importlib.util.find_spec("polyad").submodule_search_locations[0])' 2>/dev/null) &&
    [ -x "$package/bin/polyad" ] && exec "$package/bin/polyad" "$@"
echo "polyad: the package that holds the command is neither beside $self nor on python3's path" >&2
exit 127
