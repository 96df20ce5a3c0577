"""The contract in pyproject.toml compares siblings, so it misses a cycle through `__init__`."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def import_order(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    return list(TopologicalSorter(imports).static_order())


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph("dgapp", cache_dir=None)
    order = import_order(graph)
    assert order.index("dgapp.cli.parser") < order.index("dgapp.cli")
    graph.add_import(importer="dgapp.cli.parser", imported="dgapp.cli")
    with pytest.raises(CycleError):
        import_order(graph)
