"""The tests start hundreds of Pythons. In each, the collector would walk all imports many times."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
