"""Provides Zstandard, which joined the standard library in Python 3.14."""

import sys
from functools import cache

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compress", "zstd"]

_LEVEL = 2  # A tenth smaller than level 1 on a whole session, in about the same time.


def compress(data: bytes) -> bytes:
    """Returns one frame, with a checksum."""
    return _compressor().compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


@cache
def _compressor() -> zstd.ZstdCompressor:
    """Makes the one compressor, which takes longer to make than to use. It has a lock, so threads may share it."""
    parameter = zstd.CompressionParameter
    return zstd.ZstdCompressor(options={parameter.compression_level: _LEVEL, parameter.checksum_flag: 1})
