import pytest

from ensemble_workbench.catalogue import entries


def pytest_itemcollected(item):
    """Expect the failures that the method's catalogue entry declares, and only those."""
    arguments = getattr(getattr(item, "callspec", None), "params", {})
    method = entries().get(arguments.get("id"))
    for exemption in method.exemptions if method else ():
        if item.originalname in exemption.tests and all(
            arguments[name] in values for name, values in exemption.cases.items()
        ):
            error = pytest.RaisesExc(match=exemption.error)
            item.add_marker(pytest.mark.xfail(reason=exemption.reason, raises=error, strict=True))
