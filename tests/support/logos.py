"""A logo for a tenant's branding."""

import base64

import cv2
import numpy as np

PNG = cv2.imencode(".png", np.full((20, 60, 3), (194, 102, 10), np.uint8))[1].tobytes()
DATA_URL = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
