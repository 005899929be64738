"""When this process first imported the package. A source file modified later may not be loaded."""

import time

IMPORT_TIME_S = time.time()
