import subprocess
import sys

import pytest
from pydantic import ValidationError

from dgapp.readers.study_files import DataFile


@pytest.mark.parametrize("keys", [{"decimal": ";"}, {"no_such_key": 1}, {"id": ""}])
def test_a_changed_section_is_validated(keys):
    with pytest.raises(ValidationError):
        DataFile(path="a.csv").changed(**keys)


def test_what_a_worker_process_runs_needs_no_pandas():
    script = "import sys, dgapp.evidence.catalogue, dgapp.study; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
