import pytest

from experiments.fitting.fit import fit_playtest
from experiments.fitting.options import Options
from experiments.fitting.reading import read_playtest
from sim.config.settings_file import load_settings


@pytest.fixture
def read(tmp_path):
    """Read each text, or each lot of bytes, as a file of its own."""

    def read(*contents, **options):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_playtest(paths, Options(**options))

    return read


@pytest.fixture
def fitted(read):
    """The result and the settings from fitting those files."""

    def fitted(*contents, base=None, **options):
        playtest = read(*contents, **options)
        base = base or load_settings(min(playtest.played))
        result = fit_playtest(playtest, base)
        return result, result.settings

    return fitted
