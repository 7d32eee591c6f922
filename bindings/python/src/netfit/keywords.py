"""Each command's keywords, for editors and type checkers. Written by tools/write_keywords.py; do not edit."""

from typing import TypedDict

from ._types import Progress, Setting, Table


class AssignKeywords(TypedDict, total=False):
    bipartite: bool | None
    comments: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    encoding: Setting | None
    features: Table | None
    force: bool | None
    format: Setting | None
    header: Setting | None
    names: Setting | None
    nodes: Table | None
    output: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    sheet: Setting | None
    source: Setting | None
    target: Setting | None
    threads: int | None
    undirected: bool | None
    unipartite: bool | None
    weight: Setting | None


class CheckKeywords(TypedDict, total=False):
    bipartite: bool | None
    comments: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    encoding: Setting | None
    format: Setting | None
    header: Setting | None
    names: Setting | None
    nodes: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    seed: int | None
    sheet: Setting | None
    simulations: int | None
    source: Setting | None
    target: Setting | None
    threads: int | None
    top: int | None
    undirected: bool | None
    unipartite: bool | None
    weight: Setting | None


class CompareKeywords(TypedDict, total=False):
    activity: Setting | None
    attributes: Setting | None
    bipartite: bool | None
    blocks: Setting | None
    chains: Setting | None
    comments: Setting | None
    covariates: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    effort: float | None
    encoding: Setting | None
    features: Table | None
    format: Setting | None
    header: Setting | None
    k: Setting | None
    l1: Setting | None
    layer: Setting | None
    names: Setting | None
    nodes: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    seed: int | None
    sheet: Setting | None
    source: Setting | None
    structure: Setting | None
    target: Setting | None
    threads: int | None
    time: Setting | None
    time_limit: Setting | None
    undirected: bool | None
    unipartite: bool | None
    values: Setting | None
    weight: Setting | None
    window: Setting | None


class FitKeywords(TypedDict, total=False):
    activity: Setting | None
    attributes: Setting | None
    bipartite: bool | None
    blocks: Setting | None
    chain: int | None
    chains: Setting | None
    comments: Setting | None
    covariates: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    effort: float | None
    encoding: Setting | None
    export: Table | None
    features: Table | None
    fixed: Table | None
    force: bool | None
    format: Setting | None
    header: Setting | None
    holdout: float | None
    init: Table | None
    k: Setting | None
    l1: Setting | None
    layer: Setting | None
    mixed: bool | None
    names: Setting | None
    nested: bool | None
    nodes: Table | None
    output: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    schedule: Setting | None
    seed: int | None
    sheet: Setting | None
    source: Setting | None
    structure: Setting | None
    target: Setting | None
    threads: int | None
    time: Setting | None
    time_limit: Setting | None
    undirected: bool | None
    unipartite: bool | None
    values: Setting | None
    weight: Setting | None
    window: Setting | None


class GenerateKeywords(TypedDict, total=False):
    attribute_noise: float | None
    attributes: int | None
    blocks: int | None
    degree: float | None
    directed: bool | None
    force: bool | None
    groups: Setting | None
    k: int | None
    labels: Table | None
    layers: int | None
    nodes: int | None
    noise: float | None
    noise_layers: int | None
    output: Table | None
    progress: Progress | None
    quiet: bool | None
    redrawn: float | None
    seed: int | None
    shape: Setting | None
    tail: float | None
    threads: int | None
    values: Setting | None
    windows: int | None


class PoolKeywords(TypedDict, total=False):
    force: bool | None
    output: Table | None
    progress: Progress | None
    quiet: bool | None
    threads: int | None


class PredictKeywords(TypedDict, total=False):
    attribute: Setting | None
    bipartite: bool | None
    blocks_only: bool | None
    comments: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    effort: float | None
    encoding: Setting | None
    force: bool | None
    format: Setting | None
    header: Setting | None
    output: Table | None
    progress: Progress | None
    quiet: bool | None
    sheet: Setting | None
    source: Setting | None
    target: Setting | None
    threads: int | None
    top: int | None
    undirected: bool | None
    unipartite: bool | None


class ScoreKeywords(TypedDict, total=False):
    activity: Setting | None
    bipartite: bool | None
    comments: Setting | None
    covariates: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    encoding: Setting | None
    format: Setting | None
    header: Setting | None
    l1: Setting | None
    layer: Setting | None
    names: Setting | None
    nested: bool | None
    nodes: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    sheet: Setting | None
    source: Setting | None
    structure: Setting | None
    target: Setting | None
    threads: int | None
    time: Setting | None
    truth: Table | None
    undirected: bool | None
    unipartite: bool | None
    values: Setting | None
    weight: Setting | None
    window: Setting | None


class StatsKeywords(TypedDict, total=False):
    bipartite: bool | None
    comments: Setting | None
    decimal: Setting | None
    delimiter: Setting | None
    directed: bool | None
    encoding: Setting | None
    format: Setting | None
    header: Setting | None
    names: Setting | None
    nodes: Table | None
    progress: Progress | None
    quiet: bool | None
    repeats: Setting | None
    schedule: Setting | None
    sheet: Setting | None
    source: Setting | None
    target: Setting | None
    threads: int | None
    undirected: bool | None
    unipartite: bool | None
    weight: Setting | None


class SweepKeywords(TypedDict, total=False):
    force: bool | None
    output: Table | None
    progress: Progress | None
    quick: bool | None
    quiet: bool | None
    seed: int | None
    threads: int | None
