import os

import pytest
from hashed_fixtures import opened
from source_servers import Site, sealed

__all__ = ["opened"]


@pytest.fixture(autouse=True, scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name
            for name in os.environ
            if name.startswith(("AWS_", "PG", "RCLONE_", "GIT_", "SSH_", "FSSPEC_", "AZURE_", "GOOGLE_"))
        ]:
            patch.delenv(name)
        for name, value in sealed(home).items():
            patch.setenv(name, value)
        yield home


@pytest.fixture
def library(opened):
    return opened({"office.md": "The office opens at nine."})


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as site:
        yield site
