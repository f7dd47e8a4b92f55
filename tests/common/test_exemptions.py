"""An exemption that named no test would never be found out by passing."""

import re
from pathlib import Path

from ensemble_workbench.catalogue import entries


def test_every_exemption_names_a_common_test():
    source = "".join(file.read_text("utf-8") for file in Path(__file__).parent.glob("test_*.py"))
    named = {name for one in entries().values() for rule in one.exemptions for name in rule.tests}
    ours = {name for name in named if not name.startswith("check_")}
    assert ours <= set(re.findall(r"def (test_\w+)\((?:self, )?id\b", source))
