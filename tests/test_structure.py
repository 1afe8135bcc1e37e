"""What import-linter's layers do not hold: the order of files within a package."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions and for type checkers count too. A circle raises an error that names it."""
    graph = grimp.build_graph("gradelab", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200
