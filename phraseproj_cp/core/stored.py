"""What all the formats share in which a run stores its work."""

from typing import Any

import msgspec


class Versioned(msgspec.Struct):
    """Any stored object, as far as it can be read before its format is known."""

    format: Any
