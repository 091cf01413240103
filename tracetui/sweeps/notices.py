"""What a sweep may have to say, besides how far it is."""

COMPILING = "compiling, once"
SLOW_WITHOUT_NUMBA = (
    "Control is many times as fast with Numba: run pip install '.[fast]' in tracetui's folder."
)
