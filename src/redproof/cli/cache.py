"""`redproof cache`."""

import click

from redproof.cli import options

_MEGABYTE = 2**20


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show", metavar="[show|clear]")
@options.output_format()
def cache(action: str, output_format: str) -> None:
    """Show the cache, or clear it. Clearing it changes no result."""
    from redproof.cli import console
    from redproof.report.documents import as_json
    from redproof.report.plain import printable
    from redproof.storage.cache import PARTS, Cache

    store = Cache.locate()
    freed = store.shrink(0) if action == "clear" else 0
    items = list(store.items())
    sizes = {part: [item.size for item in items if item.part == part] for part in PARTS}
    if output_format == "json":
        parts = {part: {"items": len(item_sizes), "bytes": sum(item_sizes)} for part, item_sizes in sizes.items()}
        console.show(as_json({"version": 1, "path": str(store.root), "cap": store.cap, "freed": freed, "parts": parts}))
        return
    lines = [printable(str(store.root))]
    lines += [
        f"  {part:<10} {sum(item_sizes) / _MEGABYTE:8.1f} MB in {len(item_sizes)}" for part, item_sizes in sizes.items()
    ]
    lines.append(f"  {'cap':<10} {store.cap / _MEGABYTE:8.1f} MB")
    if action == "clear":
        remark = " Snapshots in use were kept." if sizes["snapshots"] else ""
        lines.append(f"Freed {freed / _MEGABYTE:.1f} MB.{remark}")
    console.show("\n".join(lines))
