import pytest
from made_up_links import with_mellanox


@pytest.fixture
def server(host):
    return with_mellanox(host)
