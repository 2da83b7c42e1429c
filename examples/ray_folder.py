"""Loads or extracts a folder on Ray, and writes Parquet with one row for each file.

Set INTERFAZE_API_KEY, then: python examples/ray_folder.py FOLDER OUTPUT [--schema schema.json]
"""

import argparse
import json
import math
import os
from pathlib import Path

import pyarrow as pa
import ray

from interfaze_core.documents import Extraction, Extractor, Loader, LoadResult

# Stated, since a batch with no failure would give `error` no type.
COLUMNS = pa.schema(
    {
        "source": pa.string(),
        "data": pa.large_string(),
        "needs_review": pa.bool_(),
        "error": pa.string(),
        "cost": pa.float64(),
    }
)


def row(result: LoadResult | Extraction) -> dict[str, object]:
    if isinstance(result, Extraction):
        data, needs_review = result.data, result.needs_review
    else:
        data = [{"id": p.id, "text": p.text, "metadata": p.metadata} for p in result.passages]
        needs_review = bool(result.error or result.warnings)
    return {
        "source": result.source,
        "data": json.dumps(data),
        "needs_review": needs_review,
        "error": str(result.error) if result.error else None,
        "cost": result.usage.cost,
    }


class Worker:
    """Lives for the whole run, so that its pace carries over from batch to batch."""

    def __init__(self, reader: Loader | Extractor) -> None:
        self.read = reader.extract if isinstance(reader, Extractor) else reader.results

    def __call__(self, batch: pa.Table) -> pa.Table:
        paths = map(os.fsdecode, batch["item"].to_pylist())
        return pa.Table.from_pylist([row(result) for result in self.read(paths)], COLUMNS)


def files_in(folder: Path) -> list[bytes]:
    """Return all but hidden files. As bytes, since Arrow refuses a name that is not UTF-8."""
    return sorted(
        os.fsencode(path)
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", help="a new folder, or a URL")
    parser.add_argument("--schema", type=Path, help="a JSON Schema to extract")
    parser.add_argument("--cache", default=".interfaze-cache", help="a folder, or an fsspec URL")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--requests-per-second", type=float, default=50, help="for all workers")
    parser.add_argument("--batch-size", type=int, default=256)
    args = parser.parse_args()
    if not (files := files_in(args.folder.resolve())):
        parser.error(f"There are no files in {args.folder}.")

    options = {
        "cache_dir": args.cache if "://" in args.cache else Path(args.cache).resolve(),
        "requests_per_second": args.requests_per_second / args.workers,
        "max_concurrency": 32,
        "continue_on_error": True,
    }
    schema = json.loads(args.schema.read_bytes()) if args.schema else None
    reader = Loader(**options) if schema is None else Extractor(schema, **options)

    ray.init(include_dashboard=False)
    batches = math.ceil(len(files) / args.batch_size)
    ray.data.from_items(files, override_num_blocks=batches).map_batches(
        Worker,
        fn_constructor_args=[reader],
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_cpus=0.25,  # A worker mostly waits, and writing needs a CPU that is free.
    ).write_parquet(args.output, mode=ray.data.SaveMode.ERROR)


if __name__ == "__main__":
    main()
