import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("labconsole", exclude_type_checking_imports=False, cache_dir=None)
    circles = [
        " -> ".join([module, *way_back])
        for module in sorted(graph.modules)
        for imported in sorted(graph.find_modules_directly_imported_by(module) - {module})
        if (way_back := graph.find_shortest_chain(importer=imported, imported=module))
    ]
    assert circles == []
