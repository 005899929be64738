"""Prints the number of pixels in the ink's colour on the first screen, which is the staff's."""

import numpy as np
from PySide6.QtGui import QColor, QGuiApplication

from signenrol.ui.common.theme import LIGHT_COLOURS

application = QGuiApplication()
image = min(application.screens(), key=lambda screen: screen.geometry().x()).grabWindow(0).toImage()
pixels = np.frombuffer(image.constBits(), np.uint32) | 0xFF000000
print(np.count_nonzero(pixels == QColor(LIGHT_COLOURS.ink).rgb()))
