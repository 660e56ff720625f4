"""Times this renderer beside other Python renderers. Run it with `tools/run-benchmark`.

`scenes` makes seeded models from `shapes` and `creature`, and `scene_files` writes them. For each engine and each of
`jobs`, `runner` starts a fresh `worker`, which drives one of `engines` along `motion`'s path. `silhouettes` checks
that they all drew the same thing, and `report` makes the tables.
"""
