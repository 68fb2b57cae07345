"""Oversubscribing a GPU can hang it, so the examples ask before every managed allocation."""


def require_room(size: int, free: int) -> None:
    """Exits unless `size` bytes are at most 1 GiB, and at most half of what is free."""
    if size > min(1 << 30, free // 2):
        raise SystemExit(f"refusing {size} bytes of managed memory: the GPU has {free} free")
