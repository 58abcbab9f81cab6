"""Screenshots, made small enough to embed."""

import base64
import io

from PIL import Image


def as_jpeg(path: str, most: tuple[int, int]) -> str | None:
    """Base64. A long page is cut off at the bottom, which keeps its text legible."""
    try:
        with Image.open(path) as source:
            tallest = round(most[1] * max(1, source.width / most[0]))
            image = source.crop((0, 0, source.width, min(source.height, tallest))).convert("RGB")
    except OSError:
        return None
    image.thumbnail(most)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=75)
    return base64.b64encode(buffer.getvalue()).decode()
